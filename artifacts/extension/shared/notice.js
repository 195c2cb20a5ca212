/**
 * Show a notice in a corner of any page. It uses nothing outside itself, since the worker also
 * injects it by its source.
 * @param {string} text
 * @param {{label: string, reloads?: boolean}} [action] keeps the notice up until it is pressed
 */
export function showNotice(text, action) {
  document.getElementById("ecolink-notice")?.remove();
  const notice = document.createElement("div");
  Object.assign(notice, { id: "ecolink-notice", role: "status", textContent: text });
  notice.style.cssText = `all: initial; position: fixed; z-index: 2147483647; top: 16px; right: 16px;
    display: flex; gap: 14px; align-items: center; max-width: 380px; padding: 12px 16px;
    border: 1px solid #ffffff26; border-radius: 12px; background: #1c2523; color: #f1f5f4;
    box-shadow: 0 8px 28px #0004; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere`;
  if (action) {
    const button = notice.appendChild(document.createElement("button"));
    button.textContent = action.label;
    button.style.cssText = `flex: none; padding: 0; border: 0; background: none; color: #5eead4;
      font: inherit; font-weight: 600; cursor: pointer`;
    button.onclick = () => (action.reloads ? location.reload() : notice.remove());
  } else {
    setTimeout(() => notice.remove(), 6000);
  }
  document.documentElement.append(notice);
}
