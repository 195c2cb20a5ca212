// Sends an import without leaving the page, so that the chosen files outlast a trial run.

const outcome = /** @type {HTMLElement} */ (document.getElementById("outcome"));
const picker = /** @type {HTMLInputElement} */ (document.getElementById("files"));

/** @param {string} id */
function template(id) {
  return /** @type {HTMLTemplateElement} */ (document.getElementById(id)).content.cloneNode(true);
}

/** @param {boolean} busy */
function setBusy(busy) {
  for (const button of document.querySelectorAll("[data-import] button")) {
    button.toggleAttribute("disabled", busy);
  }
}

/** @param {FormData} body */
async function reportFor(body) {
  const reply = await fetch(location.pathname, { method: "POST", body }).catch(() => null);
  const html = (await reply?.text().catch(() => "")) ?? "";
  const report = new DOMParser().parseFromString(html, "text/html").getElementById("outcome");
  return report?.firstElementChild ?? template("no-reply");
}

picker.addEventListener("change", () => {
  const files = [...(picker.files ?? [])];
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  const { maxBytes, maxFiles } = picker.dataset;
  const fits = bytes < Number(maxBytes) && files.length <= Number(maxFiles);
  picker.setCustomValidity(fits ? "" : (document.getElementById("limits")?.textContent ?? ""));
  picker.reportValidity();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.matches("[data-import]"))) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  setBusy(true);
  outcome.replaceChildren(template("working"));
  outcome.replaceChildren(await reportFor(body));
  setBusy(false);
  outcome.scrollIntoView({ block: "nearest" });
});
