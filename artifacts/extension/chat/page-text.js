// Reading a message's text, and hiding parts of it. Hiding changes only what text nodes say: React
// loses its way if a node is added, moved or replaced.

import { FORMULA, FORMULA_SOURCE, NOT_TEXT } from "./site.js";

const BLOCK = "p, div, li, tr, br, blockquote, h1, h2, h3, h4, h5, h6";
const BLANK = "data-ecolink-blank";

/** @typedef {{text: string, pieces: {node: Text, start: number}[]}} PageText */
/** @typedef {[start: number, end: number]} Span */

/** @type {WeakMap<Text, {whole: string, shown: string}>} */
const shortened = new WeakMap();

/** What the site last put in a node. @param {Text} node */
function wholeText(node) {
  const earlier = shortened.get(node);
  return earlier?.shown === node.data ? earlier.whole : node.data;
}

/** The text as the site drew it, with code back in backticks. @param {Element} root */
export function readText(root) {
  /** @type {PageText} */
  const read = { text: "", pieces: [] };

  /** @param {Node} node */
  function visit(node) {
    if (node instanceof Text) {
      read.pieces.push({ node, start: read.text.length });
      read.text += wholeText(node);
    } else if (node instanceof Element && !node.matches(NOT_TEXT)) {
      if (node.matches(FORMULA)) {
        read.text += `$${node.querySelector(FORMULA_SOURCE)?.textContent ?? ""}$`;
        return;
      }
      const [before, after] = surroundings(node);
      read.text += before;
      node.childNodes.forEach(visit);
      read.text += after;
    }
  }

  root.childNodes.forEach(visit);
  return read;
}

/** @param {Element} element */
function surroundings(element) {
  if (element.matches("pre")) {
    const fence = backticksAround(element, 3);
    return [`\n${fence}\n`, `\n${fence}\n\n`];
  }
  if (element.matches("code:not(pre code)")) return Array(2).fill(backticksAround(element, 1));
  if (element.matches("td, th")) return ["", "\t"];
  if (element.matches("p:not(li p)")) return ["", "\n\n"];
  return ["", element.matches(BLOCK) ? "\n" : ""];
}

/** @param {Element} code @param {number} fewest */
function backticksAround(code, fewest) {
  const runs = code.textContent?.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((count, run) => Math.max(count, run.length + 1), fewest));
}

/** Hide these spans of the text, and show the rest. @param {PageText} read @param {Span[]} spans */
export function hideSpans({ pieces }, spans) {
  const lastFirst = spans.toSorted(([a], [b]) => b - a);
  for (const { node, start } of pieces) {
    const whole = wholeText(node);
    let shown = whole;
    for (const span of lastFirst) {
      const [from, to] = span.map((position) => Math.max(0, position - start));
      shown = shown.slice(0, from) + shown.slice(to);
    }
    if (shown === node.data) continue;
    shortened.set(node, { whole, shown });
    node.data = shown;
  }
}

/** Close the gap that a hidden paragraph leaves. @param {Element} root @param {boolean} hasHidden */
export function collapseBlankParagraphs(root, hasHidden) {
  for (const paragraph of root.querySelectorAll(hasHidden ? "p" : `[${BLANK}]`)) {
    const isBlank = !paragraph.textContent?.trim() && !paragraph.querySelector("img, svg");
    paragraph.toggleAttribute(BLANK, hasHidden && isBlank);
  }
}
