// Asking Ecolink what to add to a message, and keeping that out of the user's own words.

import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { tellHook } from "./hook-channel.js";
import { redrawSoon } from "./redraw.js";

/** @import { PageRow } from "./site.js" */

const BLOCK = /<ecolink-recall>[\r\n]+(.*?)[\r\n]+<\/ecolink-recall>[\r\n]*/s;

/** @type {{request: RecallRequest, recalled: Recalled, hasDeparted: boolean}[]} */
const recalls = [];
let hasWarnedOfOriginal = false;
/** "Not in this chat", for a new chat: it has no id until its first message. */
let isNewChatPaused = false;

/** What the popup may ask of its tab. @type {Handlers} */
export const newChatHandlers = {
  isNewChatPaused: () => isNewChatPaused,
  pauseNewChat({ paused }) {
    isNewChatPaused = paused;
  },
};

/** @param {RecallRequest & {ticket: string}} message */
export async function recall({ ticket, conversation, prompt, parentMessageId, editedMessageId }) {
  const request = { conversation, prompt, parentMessageId, editedMessageId };
  const pauses = isNewChatPaused && !parentMessageId && !editedMessageId;
  if (pauses) isNewChatPaused = false;
  /** @type {Recalled | null} */
  const recalled = await askWorker(pauses ? "pause" : "recall", request).catch(() => null);
  if (recalled) recalls.push({ request, recalled, hasDeparted: false });
  tellHook({
    type: "recalled",
    ticket,
    recalled: recalled && { id: recalled.id, prompt: recalled.prompt },
  });
  if (recalled?.originalActive && !hasWarnedOfOriginal) {
    hasWarnedOfOriginal = true;
    showNotice(t("originalActive"), { label: t("gotIt") });
  }
}

/** A reply that came too late was never sent, and is never shown. @param {{recallId?: string}} news */
export function noteDeparture({ recallId }) {
  const departed = recalls.find(({ recalled }) => recalled.id === recallId);
  if (departed) departed.hasDeparted = true;
  redrawSoon();
}

/** Ecolink's block in a message that came back from the site. @param {string} text */
export function findBlock(text) {
  const found = BLOCK.exec(text);
  if (!found) return null;
  /** @type {import("./page-text.js").Span} */
  const span = [found.index, found.index + found[0].length];
  return { span, added: found[1] };
}

/**
 * What went out with messages sent from this tab, whose bubbles hold only what the user typed.
 * Where the user said the same twice, the later recall goes to the later bubble.
 * @param {string} conversation @param {{row: PageRow, text: string}[]} bubbles
 */
export function recallsShownIn(conversation, bubbles) {
  const unplaced = recalls.filter(
    (it) => it.hasDeparted && it.request.conversation === conversation,
  );
  /** @type {Map<Element, Recalled>} */
  const placed = new Map();
  for (const { row, text } of bubbles.toReversed()) {
    const index = unplaced.findLastIndex(
      ({ request }) =>
        request.prompt.trim() === text.trim() &&
        (row.messageId ?? Infinity) > (request.parentMessageId ?? 0),
    );
    if (index >= 0) placed.set(row.box, unplaced.splice(index, 1)[0].recalled);
  }
  return placed;
}
