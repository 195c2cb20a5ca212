// What Ecolink says of the memory tags in the answers on the page.

import { askWorker } from "../shared/messages.js";
import { mayHoldTags } from "../shared/tag-hints.js";
import { shownAnswer } from "./page-text.js";
import { redrawSoon } from "./redraw.js";
import { decode, streamsOf } from "./streams.js";

/** @import { PageRow } from "./site.js" */
/** @import { PageText, Span } from "./page-text.js" */
/** @typedef {Pick<Answer, "tags" | "wrappers">} Marks */

const ASK_INTERVAL_MS = 300;
const MAX_KNOWN = 200;
/** @type {Marks} */
const NONE = { tags: [], wrappers: [] };

/** By conversation and text. @type {Map<string, {marks: Marks, round: number}>} */
const known = new Map();
/** Marks from an earlier round are shown until they have been asked for again. */
let round = 0;
/** @type {WeakSet<Element>} */
const asking = new WeakSet();

export function refreshTags() {
  round += 1;
  redrawSoon();
}

/**
 * The marks of an answer, if known yet. Otherwise they are fetched for a later redraw.
 * @param {PageRow} row @param {string} conversation @param {string} text
 * @returns {Marks | undefined}
 */
export function marksOf(row, conversation, text) {
  if (mayHoldTags(text)) {
    const page = { kind: "page", conversation, raw: text };
    const ask = async () => (await askWorker("decode", page)).answers[0];
    return knownOrAsked(row.box, `${conversation}\n${text}`, ask);
  }
  // The site may draw nothing at all for a tag. Then only the stream has it, and answers with
  // different tags can read alike.
  const key = `${conversation} ${row.key}\n${text}`;
  const stream = streamShownIn(row, conversation);
  if (stream?.hasTags) {
    const ask = async () =>
      (await decode("stream", stream.raw, shownAnswer(row, row.answer ?? []))).match;
    return knownOrAsked(row.box, key, ask);
  }
  if (stream) known.delete(key);
  return known.get(key)?.marks ?? NONE;
}

/** @param {PageRow} row @param {string} conversation */
function streamShownIn(row, conversation) {
  const streams = streamsOf(conversation);
  const own = streams.find(({ messageId }) => messageId && messageId === row.messageId);
  return own ?? (row.isLast ? streams[0] : undefined);
}

/** @param {Element} box @param {string} key @param {() => Promise<Marks | null>} ask */
function knownOrAsked(box, key, ask) {
  const earlier = known.get(key);
  if (earlier?.round !== round && !asking.has(box)) learn(box, key, ask);
  return earlier?.marks;
}

/** @param {Element} box @param {string} key @param {() => Promise<Marks | null>} ask */
async function learn(box, key, ask) {
  asking.add(box);
  const askedIn = round;
  const marks = await ask().catch(() => known.get(key)?.marks);
  known.delete(key);
  known.set(key, { marks: marks ?? NONE, round: askedIn });
  for (const oldest of [...known.keys()].slice(0, -MAX_KNOWN)) known.delete(oldest);
  redrawSoon();
  // An answer that is still being written changes many times a second.
  setTimeout(() => {
    asking.delete(box);
    redrawSoon();
  }, ASK_INTERVAL_MS);
}

/**
 * Where the marks stand in the text. A tag's twin inside code is not one of them.
 * @param {PageText} read @param {Marks} marks @returns {Span[]}
 */
export function spansOf({ text, pieces }, { tags, wrappers }) {
  /** @type {Span[]} */
  const spans = [];
  for (const markup of new Set([...tags.map((tag) => tag.markup), ...wrappers])) {
    for (let at = text.indexOf(markup); at >= 0; at = text.indexOf(markup, at + markup.length)) {
      const { node } = pieces.findLast(({ start }) => start <= at) ?? {};
      if (!node?.parentElement?.closest("pre, code")) spans.push([at, at + markup.length]);
    }
  }
  return spans;
}
