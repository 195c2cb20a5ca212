// Small comforts for the admin's pages.

const SCROLL = "ecolink-scroll";
const PROGRESS_MS = 2000;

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

// A text opens at the match or the heading that was asked for, and the outline follows.
window.addEventListener("load", () => {
  const here = document.getElementById("here");
  const heading = here?.matches("h1, h2, h3, h4, h5, h6");
  document.querySelector(".eco-outline [aria-current]")?.scrollIntoView({ block: "nearest" });
  (here?.querySelector("mark") ?? here)?.scrollIntoView({ block: heading ? "start" : "center" });
});

// A part of the page that shows progress asks for itself again, until the work is done.
let lastProgress = "";
setInterval(async () => {
  const part = document.querySelector("[data-progress]");
  if (!part || document.hidden) return;
  const url = part.getAttribute("data-progress") ?? "";
  const reply = await fetch(url, { redirect: "manual" }).catch(() => null);
  if (!reply?.ok) return;
  // Redrawing the same words would undo the selection of someone who is copying them.
  const progress = await reply.text();
  if (progress !== lastProgress) part.outerHTML = progress;
  lastProgress = progress;
}, PROGRESS_MS);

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
