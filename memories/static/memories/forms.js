// A form is sent once, and what was typed into it is not lost.

// A download, or a page that the user chose not to leave, brings no new page to end the wait.
const PATIENCE_MS = 10_000;
const TOKEN = "csrfmiddlewaretoken";

/** The form for a memory's text, if the page has one. */
const editor = () => /** @type {?HTMLFormElement} */ (document.querySelector("[data-editor]"));

// The second half of a double click may land on the next page, where another row has moved up.
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (event.detail > 1 && button?.type === "submit") event.preventDefault();
});

/** @param {Element} button */
function release(button) {
  button.removeAttribute("aria-busy");
}

window.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement && button)) return;
  if (form.getAttribute("method") !== "post") return;
  if (button.ariaBusy) return event.preventDefault();
  button.ariaBusy = "true";
  setTimeout(release, PATIENCE_MS, button);
  if (form !== editor()) return;
  event.preventDefault();
  saveIfSignedIn(form, button);
});

/**
 * Posting while signed out, or to a stopped service, would replace the page and its text.
 * @param {HTMLFormElement} form
 * @param {Element} button
 */
async function saveIfSignedIn(form, button) {
  const reply = await fetch(form.dataset.editor ?? "", { redirect: "manual" }).catch(() => null);
  form.querySelector("[data-unreachable]")?.toggleAttribute("hidden", Boolean(reply?.ok));
  if (!reply?.ok) return release(button);
  // Signing in again has changed the token.
  fill(form, [[TOKEN, await reply.text()]]);
  keepDraft(form);
  form.removeAttribute("data-unsaved");
  form.submit();
}

/**
 * For the Back button. The browser by itself would put the old text over the newest version
 * number, and saving would then overwrite a text that the user has never seen.
 * @param {HTMLFormElement} form
 */
function keepDraft(form) {
  const draft = [...new FormData(form)].filter(([name]) => name !== TOKEN);
  history.replaceState({ draft }, "");
}

/**
 * @param {HTMLFormElement} form
 * @param {[string, string][]} values
 */
function fill(form, values) {
  for (const [name, value] of values) Object.assign(form.elements.namedItem(name) ?? {}, { value });
}

window.addEventListener("pageshow", () => {
  document.querySelectorAll("button[aria-busy]").forEach(release);
  const form = editor();
  const [visit] = performance.getEntriesByType("navigation");
  const cameBack = visit instanceof PerformanceNavigationTiming && visit.type === "back_forward";
  if (form && cameBack && history.state?.draft) {
    fill(form, history.state.draft);
    form.dispatchEvent(new Event("draft", { bubbles: true }));
  }
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) target.closest("[data-editor]")?.setAttribute("data-unsaved", "");
});

window.addEventListener("beforeunload", (event) => {
  const form = editor();
  if (!form?.hasAttribute("data-unsaved")) return;
  keepDraft(form);
  document.querySelectorAll("button[aria-busy]").forEach(release);
  event.preventDefault();
});
