// A content script cannot be a module. This one loads the modules, and keeps for them what the hook
// says in the meantime.
(async () => {
  /** @type {Event[]} */
  const early = [];
  /** @type {(event: Event) => unknown} */
  let receive = (event) => early.push(event);
  document.addEventListener("ecolink:page", (event) => receive(event));
  const { start } = await import(chrome.runtime.getURL("chat/main.js"));
  receive = start();
  early.splice(0).forEach(receive);
})();
