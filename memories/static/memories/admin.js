// Small comforts for the admin's pages.

const SCROLL = "ecolink-scroll";

// A filter applies as soon as it is chosen.
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.closest(".eco-toolbar")) {
    target.form?.requestSubmit();
  }
});

// A button in a row reloads the list, which should come back where it was.
document.addEventListener("submit", ({ submitter }) => {
  if (submitter?.closest("tr, li")) sessionStorage.setItem(SCROLL, String(window.scrollY));
});

window.addEventListener("load", () => {
  const top = Number(sessionStorage.getItem(SCROLL));
  sessionStorage.removeItem(SCROLL);
  if (top && !document.querySelector(".errornote")) window.scrollTo({ top });
});

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("searchbar");
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key === "/" && search && !typing) {
    event.preventDefault();
    search.focus();
  }
});

// An entry's page has buttons beside its form, and none of them should cost the user an edit.
document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) target.closest("[data-guard]")?.setAttribute("data-guard", "now");
});

document.addEventListener("submit", ({ target }) => {
  if (target instanceof Element) target.removeAttribute("data-guard");
});

window.addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-guard=now]")) event.preventDefault();
});

// Unfold's scroll bars label their regions in English, and with nothing worth saying.
window.addEventListener("load", () => {
  for (const region of document.querySelectorAll(".simplebar-content-wrapper")) {
    region.removeAttribute("aria-label");
    region.removeAttribute("role");
  }
});

// Unfold takes every file input for its own widget, and throws when one is not.
document.addEventListener("DOMContentLoaded", () => {
  for (const input of document.querySelectorAll(".eco-field input[type=file]")) {
    Object.assign(input, { hasChangeListener: true });
  }
});
