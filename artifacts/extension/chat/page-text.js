// Reading a message's text, and hiding parts of it. Hiding changes only what text nodes say, and an
// attribute: React loses its way if a node is added, moved or replaced.

import { FORMULA, FORMULA_SOURCE, NOT_TEXT, openConversation } from "./site.js";

const BLOCK = "p, div, li, tr, br, blockquote, h1, h2, h3, h4, h5, h6";
const HIDDEN = "data-ecolink-hidden";

/**
 * @typedef {object} PageText
 * @property {string} text
 * @property {{node: Text, start: number}[]} pieces
 * @property {{element: Element, start: number, end: number}[]} elements
 */
/** @typedef {[start: number, end: number]} Span */

/** @type {WeakMap<Text, {whole: string, shown: string}>} */
const shortened = new WeakMap();

/** What the site last put in a node. @param {Text} node */
function wholeText(node) {
  const earlier = shortened.get(node);
  return earlier?.shown === node.data ? earlier.whole : node.data;
}

/**
 * The text as the site drew it, hidden parts included.
 * @param {Element[]} parts
 * @param {boolean} [marksCode] whether code and formulas get their Markdown marks back
 */
export function readText(parts, marksCode = false) {
  /** @type {PageText} */
  const read = { text: "", pieces: [], elements: [] };

  /** @param {Node} node */
  function visit(node) {
    if (node instanceof Text) {
      read.pieces.push({ node, start: read.text.length });
      read.text += wholeText(node);
    } else if (node instanceof Element) {
      const start = read.text.length;
      if (!node.matches(NOT_TEXT)) visitInside(node);
      read.elements.push({ element: node, start, end: read.text.length });
    }
  }

  /** @param {Element} element */
  function visitInside(element) {
    const [before, after] = (marksCode && codeMarks(element)) || ["", separatorAfter(element)];
    read.text += before;
    if (element.matches(FORMULA))
      read.text += element.querySelector(FORMULA_SOURCE)?.textContent ?? "";
    else element.childNodes.forEach(visit);
    read.text += after;
  }

  for (const part of parts) part.childNodes.forEach(visit);
  return read;
}

/** @param {Element} element */
function separatorAfter(element) {
  if (element.matches("td, th")) return "\t";
  if (element.matches("p:not(li p)")) return "\n\n";
  return element.matches(BLOCK) ? "\n" : "";
}

/** @param {Element} element */
function codeMarks(element) {
  if (element.matches(FORMULA)) return ["$", "$"];
  if (element.matches("code:not(pre code)")) return Array(2).fill(backticksAround(element, 1));
  return element.matches("pre") && Array(2).fill(`\n${backticksAround(element, 3)}\n`);
}

/** @param {Element} code @param {number} fewest */
function backticksAround(code, fewest) {
  const runs = code.textContent?.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((count, run) => Math.max(count, run.length + 1), fewest));
}

/** @param {import("./site.js").PageRow} row @param {Element[]} answer @returns {ShownAnswer} */
export function shownAnswer({ messageId }, answer) {
  return {
    conversation: openConversation(),
    pageText: readText(answer).text,
    pageMessageId: messageId,
  };
}

/** Hide these spans of the text, and show the rest. @param {PageText} read @param {Span[]} spans */
export function hideSpans({ text, pieces, elements }, spans) {
  for (const { node, start } of pieces) {
    const whole = wholeText(node);
    const shown = without(spans, whole, start);
    if (shown === node.data) continue;
    shortened.set(node, { whole, shown });
    node.data = shown;
  }
  for (const { element, start, end } of elements) {
    // A formula, a citation's badge or a picture shows more than its text.
    const isInside = spans.some(([from, to]) => from < start && end < to);
    const isEmptied =
      element.matches("p:not(:has(img))") &&
      spans.some(([from, to]) => from < end && start < to) &&
      !without(spans, text.slice(start, end), start).trim();
    element.toggleAttribute(HIDDEN, isInside || isEmptied);
  }
}

/** @param {Span[]} spans @param {string} part of the text @param {number} start where it begins */
function without(spans, part, start) {
  let rest = part;
  for (const span of spans.toSorted(([a], [b]) => b - a)) {
    const [from, to] = span.map((position) => Math.max(0, position - start));
    rest = rest.slice(0, from) + rest.slice(to);
  }
  return rest;
}
