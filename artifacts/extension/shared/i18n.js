import { isAlive } from "./messages.js";

/** @type {Map<string, string>} */
const known = new Map();

/**
 * A text from `_locales`. Texts are remembered, since a tab loses `chrome.i18n` on an update.
 * @param {string} name
 * @param {...(string | number)} values
 */
export function t(name, ...values) {
  if (isAlive()) {
    const texts = values.map((value) => value.toLocaleString());
    known.set(name, chrome.i18n.getMessage(name, texts));
  }
  return known.get(name) ?? "";
}

/** Fill in a page whose elements name their texts in `data-text` and `data-hint`. */
export function translatePage() {
  document.documentElement.lang = t("language");
  for (const element of document.querySelectorAll("[data-text]")) {
    element.textContent = t(element.getAttribute("data-text") ?? "");
  }
  for (const element of document.querySelectorAll("[data-hint]")) {
    element.ariaLabel = t(element.getAttribute("data-hint") ?? "");
    element.setAttribute("placeholder", element.ariaLabel);
  }
}
