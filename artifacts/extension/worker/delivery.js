// Handing one item of the outbox to Ecolink.

import { askTab, CHAT_ORIGIN, problemOf } from "../shared/messages.js";
import { call } from "./service.js";

/**
 * @typedef {(Capture & {harvest: boolean})
 *   | {kind: "selection", content: string}
 *   | {kind: "withheld", conversation: string, raw: string}
 *   | {kind: "filing", conversation: string, project: string}} Item
 */

/** @param {Item} item */
export function deliver(item) {
  switch (item.kind) {
    case "selection":
      return call("POST", "/entries", { content: item.content });
    case "withheld":
      return call("POST", "/captures/withhold", { conversation: item.conversation, raw: item.raw });
    case "filing":
      return putChatInProject(item.conversation, item.project);
    default:
      return deliverCapture(item);
  }
}

/** @param {string} conversation @param {string} name a project's id, a new name, or "" for none */
export function putChatInProject(conversation, name) {
  return call("PUT", `/chats/${encodeURIComponent(conversation)}/pool`, { name: name || null });
}

/** @param {Capture} item */
async function deliverCapture(item) {
  const { recallId, regenerates, ...capture } = item;
  // First, since a tag may correct only a fact that Ecolink knows the chat to have been sent.
  if (recallId || regenerates) await confirmSent(item);
  /** @type {Decoded} */
  const { answers, problem } = await call("POST", "/captures", capture);
  const [answer] = answers;
  await tellChats({
    kind: item.kind,
    conversation: item.conversation,
    capturedAt: item.capturedAt,
    messageId: answer?.messageId ?? null,
    shown: answers.flatMap(({ current, messageId, parentId }) =>
      current && messageId && parentId ? { messageId, parentId } : [],
    ),
    hasTags: answers.some(({ tags }) => tags.length),
    undecoded: (answer?.problem ?? problem)?.code === "unknown_format",
    isCached: problem?.code === "nothing_read",
  });
}

/** @param {Capture} capture */
async function confirmSent({ kind, conversation, raw, recallId, regenerates }) {
  /** @type {Decoded} */
  const { answers } = await call("POST", "/captures", { kind, conversation, raw, harvest: false });
  if (!answers[0]?.accepted) return;
  const { messageId, parentId } = answers[0];
  try {
    if (recallId) {
      await call("POST", `/recall/${encodeURIComponent(recallId)}/sent`, {
        conversation,
        responseMessageId: messageId,
        requestMessageId: parentId ?? undefined,
      });
    } else {
      await call("POST", "/recall/regenerated", {
        conversation,
        messageId: regenerates,
        responseMessageId: messageId,
      });
    }
  } catch (error) {
    // Ecolink no longer knows that recall, so there is nothing left to confirm.
    if (problemOf(error).code !== "missing") throw error;
  }
}

/** @param {Receipt} receipt */
async function tellChats(receipt) {
  for (const { id } of await chatTabs()) {
    // A tab that is frozen, or older than the extension, does not answer.
    if (id) askTab(id, "receipt", receipt).catch(() => {});
  }
}

export function chatTabs() {
  return chrome.tabs.query({ url: `${CHAT_ORIGIN}/*` });
}
