// The answers that this tab has seen arrive, and finding the source of one on the page.

import { askWorker, problemOf } from "../shared/messages.js";
import { readHistory } from "./hook-channel.js";

/** An older answer is still in the chat's history. */
const MAX_STREAMS = 20;

/** @typedef {Pick<Capture, "conversation" | "raw" | "capturedAt"> & Partial<Receipt>} Stream */
/** Newest first. @type {Stream[]} */
const streams = [];

/** @param {Stream} stream */
export function keepStream(stream) {
  streams.unshift(stream);
  streams.splice(MAX_STREAMS);
}

/** @param {string} conversation */
export function streamsOf(conversation) {
  return streams.filter((stream) => stream.conversation === conversation);
}

/** @param {"stream" | "history"} kind @param {string} raw @param {ShownAnswer} shown
 * @returns {Promise<Decoded>} */
export function decode(kind, raw, { conversation, pageText, pageMessageId }) {
  return askWorker("decode", { kind, raw, conversation, pageText, pageMessageId });
}

/**
 * Ecolink decides what matches. It sees the streams one at a time, so only the history can settle
 * a doubt between answers that look alike.
 * @param {ShownAnswer} shown @param {boolean} wantsAll @returns {Promise<Lookup>}
 */
export async function findSource(shown, wantsAll) {
  const oldestFirst = streamsOf(shown.conversation).toReversed();
  const decoded = await Promise.all(oldestFirst.map(({ raw }) => decode("stream", raw, shown)));
  const matching = decoded.filter(
    ({ match }) => match && (!shown.pageMessageId || shown.pageMessageId === match.messageId),
  );
  if (matching.length === 1 && !wantsAll) return { ...matching[0], source: "stream" };

  const live = decoded.flatMap(({ answers }) => answers);
  const fromHistory = await readHistory(shown.conversation)
    .then((raw) => decode("history", raw, shown))
    .catch((error) => ({ answers: [], match: null, problem: problemOf(error) }));
  if (fromHistory.answers.length) return { ...fromHistory, source: "history" };
  return { ...fromHistory, answers: live, source: "stream" };
}
