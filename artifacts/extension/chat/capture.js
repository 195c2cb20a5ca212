// Passing the site's responses on, and hearing what became of them.

import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { noteCached, noteHistory } from "./cached-chat.js";
import { readText } from "./page-text.js";
import { openConversation, pageRows, SETTLE_MS } from "./site.js";
import { keepStream, streamsOf } from "./streams.js";
import { refreshTags } from "./tags.js";

let hasWarned = false;

/** @param {Capture} response */
export function captureResponse(response) {
  const { kind, conversation, raw, capturedAt, path, recallId, regenerates } = response;
  if (![conversation, raw, capturedAt].every((it) => it && typeof it === "string")) return;
  if (kind === "stream") keepStream({ conversation, raw, capturedAt });
  else if (kind === "history") noteHistory(conversation);
  else return;
  send({ kind, conversation, raw, capturedAt, path, recallId, regenerates });
}

/** @param {Capture} capture */
async function send(capture) {
  const outbox = await askWorker("capture", capture).catch(() => null);
  if (outbox?.nearlyFull && !hasWarned) showNotice(t("outboxNearlyFull"), { label: t("gotIt") });
  hasWarned = Boolean(outbox?.nearlyFull);
}

/** @param {Receipt} receipt */
export function takeReceipt(receipt) {
  const streams = receipt.kind === "stream" ? streamsOf(receipt.conversation) : [];
  const stream = streams.find(({ capturedAt }) => capturedAt === receipt.capturedAt);
  if (stream) Object.assign(stream, receipt);
  if (stream && stream === streams[0] && receipt.undecoded) captureFromPage(receipt);
  if (receipt.isCached) noteCached(receipt.conversation);
  if (receipt.hasTags) refreshTags();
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
