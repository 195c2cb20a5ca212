// Runs on Ecolink's approval pages. The form there is empty until this fills it, so that a web site
// which links to the page can never have a secret of its own approved.
(async () => {
  const form = document.querySelector("form#extension-approval");
  if (!(form instanceof HTMLFormElement)) {
    await chrome.runtime.sendMessage({ type: "approved" });
    return;
  }
  const { result: request } = await chrome.runtime.sendMessage({ type: "approvalRequest" });
  if (!request) return;
  for (const [name, value] of Object.entries(request)) {
    /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = value;
  }
  form.hidden = false;
})();
