// Passing the site's responses on, and hearing what became of them.

import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { noteCached, noteHistory } from "./cached-chat.js";
import { readText } from "./page-text.js";
import { allPlanned, recallIdOf } from "./recall.js";
import { openConversation, pageRows, SETTLE_MS } from "./site.js";
import { keepStream, streamsOf } from "./streams.js";
import { refreshStrip } from "./strip-frame.js";
import { refreshTags } from "./tags.js";

let hasWarned = false;
/** By conversation and the user's message, the answer that the chat shows. @type {Map<string, number>} */
const answerTo = new Map();

/** @param {{conversation: string, head?: string}} answer */
export async function withholdIfOff({ conversation, head }) {
  if (!areTexts(conversation, head)) return;
  await allPlanned();
  await askWorker("withholdIfOff", { conversation, head }).catch(() => {});
}

/** @param {SiteResponse} response */
export function captureResponse(response) {
  const { kind, conversation, raw, capturedAt, path, continued, ticket, regenerates, edits } =
    response;
  if (!areTexts(conversation, raw, capturedAt)) return;
  if (kind === "stream") keepStream({ conversation, raw, capturedAt });
  else if (kind === "history") noteHistory(conversation);
  else return;
  withholdIfOff(response);
  const replaces = regenerates ?? answerTo.get(`${conversation} ${edits}`);
  const recallId = recallIdOf(ticket);
  send({ kind, conversation, raw, capturedAt, path, continued, recallId, regenerates, replaces });
}

/** Of a chat from the site's cache, only the page tells which answer an edit will discard.
 * @param {string} conversation @param {import("./site.js").PageRow[]} rows */
export function noteEditedRow(conversation, rows) {
  const index = rows.findIndex(({ box }) => box.querySelector("textarea"));
  const [edited, next] = [rows[index], rows[index + 1]];
  const key = `${conversation} ${edited?.messageId}`;
  if (edited?.messageId && next?.answer && next.messageId && !answerTo.has(key)) {
    answerTo.set(key, next.messageId);
  }
}

/** @param {...unknown} values */
function areTexts(...values) {
  return values.every((value) => value && typeof value === "string");
}

/** @param {Capture} capture */
async function send(capture) {
  await allPlanned();
  const outbox = await askWorker("capture", capture).catch(() => null);
  if (!outbox) return;
  if (outbox.nearlyFull && !hasWarned) showNotice(t("outboxNearlyFull"), { label: t("gotIt") });
  hasWarned = outbox.nearlyFull;
}

/** @param {Receipt} receipt */
export function takeReceipt(receipt) {
  const { kind, conversation, capturedAt, shown } = receipt;
  for (const { parentId, messageId } of shown)
    answerTo.set(`${conversation} ${parentId}`, messageId);
  const streams = kind === "stream" ? streamsOf(conversation) : [];
  const stream = streams.find((it) => it.capturedAt === capturedAt);
  if (stream) Object.assign(stream, receipt);
  if (stream && stream === streams[0] && receipt.undecoded) captureFromPage(receipt);
  if (receipt.isCached) noteCached(conversation);
  if (receipt.hasTags) refreshTags();
  // What went with that message need not go with the next, which the user may be typing already.
  refreshStrip();
}

/** The fallback for a stream that Ecolink could not decode. @param {Receipt} receipt */
async function captureFromPage({ conversation, capturedAt }) {
  let raw = "";
  // The page may go on typing the answer out after its stream has ended.
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
    const answer = pageRows().at(-1)?.answer;
    if (!answer || openConversation() !== conversation) return;
    const { text } = readText(answer, true);
    if (text === raw) break;
    raw = text;
  }
  showNotice(t("streamUndecoded"));
  await send({ kind: "page", conversation, raw, capturedAt });
}
