// Handing one item of the outbox to Ecolink.

import { askTab, CHAT_ORIGIN, problemOf } from "../shared/messages.js";
import { call } from "./service.js";

/** @typedef {(Capture & {harvest: boolean}) | {kind: "selection", content: string}} Item */

/** @param {Item} item */
export async function deliver(item) {
  if (item.kind === "selection") {
    await call("POST", "/entries", { content: item.content });
    return;
  }
  const { recallId, regenerates, ...capture } = item;
  /** @type {Decoded} */
  const { answers, problem } = await call("POST", "/captures", capture);
  const [answer] = answers;
  if (item.kind === "stream" && answer.accepted) await confirmSent(item, answer);
  await tellChats({
    kind: item.kind,
    conversation: item.conversation,
    capturedAt: item.capturedAt,
    messageId: answer?.messageId ?? null,
    hasTags: answers.some(({ tags }) => tags.length),
    undecoded: (answer?.problem ?? problem)?.code === "unknown_format",
    isCached: problem?.code === "nothing_read",
  });
}

/** @param {Capture} capture @param {Answer} answer */
async function confirmSent({ conversation, recallId, regenerates }, { messageId, parentId }) {
  try {
    if (recallId) {
      await call("POST", `/recall/${encodeURIComponent(recallId)}/sent`, {
        responseMessageId: messageId,
        requestMessageId: parentId ?? undefined,
      });
    } else if (regenerates) {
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
