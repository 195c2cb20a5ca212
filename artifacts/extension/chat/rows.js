// Keeping a strip under each message in step with whatever the site now shows there.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { captureCachedRowsSoon } from "./cached-chat.js";
import { addedChip, pageButton, tagChip } from "./chips.js";
import { removeBlocksFromEditBoxes } from "./composer.js";
import { openEditor } from "./editor-frame.js";
import { collapseBlankParagraphs, hideSpans, readText, shownAnswer } from "./page-text.js";
import { findBlock, recallsShownIn } from "./recall.js";
import { onRedraw, redrawSoon } from "./redraw.js";
import { MESSAGE, openConversation, pageRows, ROW_KEY } from "./site.js";
import { marksOf, spansOf } from "./tags.js";

/** @import { PageText } from "./page-text.js" */
/** @import { PageRow } from "./site.js" */

/** @type {WeakMap<Element, {strip: HTMLElement, drawnFrom: string}>} */
const strips = new WeakMap();

/**
 * While one answer streams in, reading all the others again for each frame would slow the page.
 * @type {WeakMap<Element, PageText>}
 */
const unchangedTexts = new WeakMap();
/** @type {WeakMap<PageText, unknown>} */
const marksApplied = new WeakMap();

export function watchRows() {
  onRedraw(drawRows);
  new MutationObserver((changes) => {
    for (const { target } of changes) {
      const message = (target instanceof Element ? target : target.parentElement)?.closest(MESSAGE);
      if (message) unchangedTexts.delete(message);
    }
    redrawSoon();
  }).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: [ROW_KEY],
  });
  redrawSoon();
}

function drawRows() {
  const conversation = openConversation();
  const rows = pageRows();
  const bubbles = rows.flatMap((row) => (row.prompt ? { row, ...readText([row.prompt]) } : []));
  const recalls = recallsShownIn(conversation, bubbles);
  for (const bubble of bubbles) drawPrompt(bubble, recalls.get(bubble.row.box));
  for (const row of rows) {
    if (row.answer && conversation) drawAnswer(row, row.answer, conversation);
    else if (!row.prompt) drawStrip(row, null, () => []);
  }
  removeBlocksFromEditBoxes();
  captureCachedRowsSoon();
}

/** @param {{row: PageRow} & PageText} bubble @param {Recalled} [recalled] */
function drawPrompt(bubble, recalled) {
  const block = findBlock(bubble.text);
  hideSpans(bubble, block ? [block.span] : []);
  const added = (block ?? findBlock(recalled?.block ?? ""))?.added;
  drawStrip(bubble.row, { added }, () => (added ? [addedChip(added, recalled)] : []));
}

/** @param {PageRow} row @param {Element[]} answer @param {string} conversation */
function drawAnswer(row, answer, conversation) {
  const read = unchangedTexts.get(row.message) ?? readText(answer, true);
  unchangedTexts.set(row.message, read);
  const marks = marksOf(row, conversation, read.text);
  if (marks && marksApplied.get(read) !== marks) {
    marksApplied.set(read, marks);
    const spans = spansOf(read, marks);
    hideSpans(read, spans);
    for (const part of answer) collapseBlankParagraphs(part, spans.length > 0);
  }
  const tags = marks?.tags ?? [];
  drawStrip(row, { conversation, tags }, () => [
    pageButton(t("saveAnswer"), "ecolink-save", () => saveAnswerIn(row.box)),
    ...tags.flatMap((tag) => tagChip(conversation, tag) ?? []),
  ]);
}

/** The row is read at the click, since it may show another answer by then. @param {Element} box */
function saveAnswerIn(box) {
  const row = pageRows().find((other) => other.box === box);
  if (row?.answer) openEditor(shownAnswer(row, row.answer), readText(row.answer, true).text);
}

/**
 * Redraws only when `state` has changed, so that focus and an unfolded chip stay as they are.
 * @param {PageRow} row @param {unknown} state @param {() => Element[]} draw
 */
function drawStrip({ box }, state, draw) {
  const drawnFrom = JSON.stringify(state);
  const earlier = strips.get(box);
  const strip = earlier?.strip ?? element("div", { className: "ecolink-strip" });
  if (earlier?.drawnFrom !== drawnFrom) strip.replaceChildren(...draw());
  strips.set(box, { strip, drawnFrom });
  if (!strip.hasChildNodes()) strip.remove();
  else if (strip.parentNode !== box) box.append(strip);
}
