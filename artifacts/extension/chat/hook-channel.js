// Speaking to `hook.js`. The page can read all of this.

import { t } from "../shared/i18n.js";
import { Failure } from "../shared/messages.js";

const HISTORY_TIMEOUT_MS = 30_000;
/** @type {Map<string, (raw: string | null) => void>} */
const awaitingHistory = new Map();

/** @param {ToPage} message */
export function tellHook(message) {
  document.dispatchEvent(new CustomEvent("ecolink:extension", { detail: JSON.stringify(message) }));
}

/** Have the page ask the site for a whole chat. Only ever because the user asked.
 * @param {string} conversation @returns {Promise<string>} */
export async function readHistory(conversation) {
  const ticket = crypto.randomUUID();
  const raw = await new Promise((resolve) => {
    awaitingHistory.set(ticket, resolve);
    setTimeout(resolve, HISTORY_TIMEOUT_MS);
    tellHook({ type: "readHistory", ticket, conversation });
  });
  awaitingHistory.delete(ticket);
  if (typeof raw !== "string") throw new Failure({ code: "unread", message: t("historyUnread") });
  return raw;
}

/** @param {{ticket: string, raw: string | null}} reply */
export function takeHistory({ ticket, raw }) {
  awaitingHistory.get(ticket)?.(raw);
}
