// For a chat that the site has cached, its history comes empty, and the tags are only on the page.

import { askWorker } from "../shared/messages.js";
import { mayHoldTags } from "../shared/tag-hints.js";
import { readText } from "./page-text.js";
import { openConversation, pageRows, SETTLE_MS } from "./site.js";

/** The page does not say when an answer was written, so any dated tag counts as later. */
const UNDATED = new Date(0).toISOString();

/**
 * The chat whose history came last, until the user leaves it or an answer starts in it.
 * @type {{conversation: string, isCached: boolean, sent: Set<string>} | null}
 */
let visit = null;
let timer = 0;

/** @param {string} conversation */
export function noteHistory(conversation) {
  visit = { conversation, isCached: false, sent: new Set() };
}

/** @param {string} conversation */
export function noteCached(conversation) {
  if (visit?.conversation !== conversation) return;
  visit.isCached = true;
  captureCachedRowsSoon();
}

/** From now on the page may show an answer that is not finished. */
export function stopReadingCachedRows() {
  visit = null;
}

/** Waits for the page to settle: its address changes before its rows do. */
export function captureCachedRowsSoon() {
  if (!visit?.isCached) return;
  if (visit.conversation !== openConversation()) return stopReadingCachedRows();
  clearTimeout(timer);
  timer = window.setTimeout(captureRows, SETTLE_MS);
}

async function captureRows() {
  if (!visit?.isCached || visit.conversation !== openConversation()) return;
  const { conversation, sent } = visit;
  // Newest first, since a page's tag never replaces an earlier one.
  const answers = pageRows()
    .flatMap(({ answer, messageId }) => (answer ? { messageId, ...readText(answer, true) } : []))
    .toReversed();
  for (const { text: raw, messageId: pageMessageId } of answers) {
    if (!mayHoldTags(raw) || sent.has(raw)) continue;
    sent.add(raw);
    const capture = { kind: "page", conversation, raw, pageMessageId, capturedAt: UNDATED };
    await askWorker("capture", capture).catch(() => {});
  }
}
