import { CHAT_ORIGIN } from "./messages.js";

/** The id of the chat at an address, or "" for a new chat, a shared copy or another site.
 * @param {string} address */
export function conversationAt(address) {
  const { origin, pathname } = new URL(address);
  return (origin === CHAT_ORIGIN && pathname.match(/\/chat\/s\/([^/]+)/)?.[1]) || "";
}
