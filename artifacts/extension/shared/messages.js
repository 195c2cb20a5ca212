// Calls between the extension's parts, with failures that survive the trip.

export const CHAT_ORIGIN = "https://chat.deepseek.com";

/** The id of the chat at an address, or "" for a new chat, a shared copy or another site.
 * @param {string} address */
export function conversationAt(address) {
  const { origin, pathname } = new URL(address);
  return (origin === CHAT_ORIGIN && pathname.match(/\/chat\/s\/([^/]+)/)?.[1]) || "";
}

/** False in a tab that has outlived the extension, as after an update. */
export function isAlive() {
  return Boolean(chrome.runtime?.id);
}

export class Failure extends Error {
  /** @param {Problem & Record<string, any>} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/** @param {unknown} error @returns {Problem & Record<string, any>} */
export function problemOf(error) {
  return error instanceof Failure ? error.problem : { code: "unexpected", message: String(error) };
}

/** @param {string} type @param {object} [details] */
export async function askWorker(type, details) {
  return unwrap(await chrome.runtime.sendMessage({ ...details, type }));
}

/** @param {number} tabId @param {string} type @param {object} [details] */
export async function askTab(tabId, type, details) {
  return unwrap(await chrome.tabs.sendMessage(tabId, { ...details, type }, { frameId: 0 }));
}

/** Call Ecolink's API. Only the extension's own pages may.
 * @param {string} method @param {string} path @param {object} [body] */
export function api(method, path, body) {
  return askWorker("api", { method, path, body });
}

/** @param {(sender: chrome.runtime.MessageSender) => Handlers} handlersFor */
export function answerMessages(handlersFor) {
  chrome.runtime.onMessage.addListener(({ type, ...details }, sender, respond) => {
    const handlers = handlersFor(sender);
    if (!Object.hasOwn(handlers, type)) return false;
    Promise.resolve()
      .then(() => handlers[type](details, sender))
      .then(
        (result) => respond({ result }),
        (error) => respond({ problem: problemOf(error) }),
      );
    return true;
  });
}

/** @param {{result?: any, problem?: Problem}} reply */
function unwrap(reply) {
  if (reply.problem) throw new Failure(reply.problem);
  return reply.result;
}
