// Keeping the line under each message in step with whatever the site now shows there.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { captureCachedRowsSoon } from "./cached-chat.js";
import { noteEditedRow } from "./capture.js";
import { departureChips, pageButton, tagChip } from "./chips.js";
import { removeBlocksFromEditBoxes } from "./composer.js";
import { openEditor } from "./editor-frame.js";
import { hideSpans, readText } from "./page-text.js";
import { departuresShownIn, findBlock } from "./recall.js";
import { onRedraw, redrawSoon } from "./redraw.js";
import { MESSAGE, openConversation, pageRows, ROW_KEY } from "./site.js";
import { followComposer } from "./strip-frame.js";
import { marksOf, spansOf } from "./tags.js";

/** @import { PageText } from "./page-text.js" */
/** @import { PageRow } from "./site.js" */

/** @type {WeakMap<Element, {footer: HTMLElement, drawnFrom: string}>} */
const footers = new WeakMap();

/**
 * While one answer streams in, reading all the others again for each frame would slow the page.
 * @type {WeakMap<Element, PageText>}
 */
const unchangedTexts = new WeakMap();
/** @type {WeakMap<PageText, unknown>} */
const marksApplied = new WeakMap();
/** @type {string | undefined} */
let visited;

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
  if (conversation !== visited) askWorker("visit", { conversation }).catch(() => {});
  visited = conversation;
  const rows = pageRows();
  const bubbles = rows.flatMap((row) => (row.prompt ? { row, ...readText([row.prompt]) } : []));
  const departures = departuresShownIn(conversation, bubbles);
  for (const bubble of bubbles) drawPrompt(bubble, departures.get(bubble.row.box));
  for (const row of rows) {
    if (row.answer && conversation) drawAnswer(row, row.answer, conversation);
    else if (!row.prompt) drawFooter(row, null, () => []);
  }
  removeBlocksFromEditBoxes();
  noteEditedRow(conversation, rows);
  captureCachedRowsSoon();
  followComposer();
}

/** @param {{row: PageRow} & PageText} bubble @param {Departure} [departure] */
function drawPrompt(bubble, departure = {}) {
  const block = findBlock(bubble.text);
  hideSpans(bubble, block ? [block.span] : []);
  const added = (block ?? findBlock(departure.block ?? ""))?.added;
  drawFooter(bubble.row, { added, departure }, () => departureChips(added, departure));
}

/** @param {PageRow} row @param {Element[]} answer @param {string} conversation */
function drawAnswer(row, answer, conversation) {
  const read = unchangedTexts.get(row.message) ?? readText(answer, true);
  unchangedTexts.set(row.message, read);
  const marks = marksOf(row, conversation, read.text);
  if (marks && marksApplied.get(read) !== marks) {
    marksApplied.set(read, marks);
    hideSpans(read, spansOf(read, marks));
  }
  const tags = marks?.tags ?? [];
  drawFooter(row, { conversation, tags }, () => [
    pageButton(t("saveAnswer"), "ecolink-save", () => openEditor(row.box)),
    ...tags.flatMap((tag) => tagChip(conversation, tag) ?? []),
  ]);
}

/**
 * Redraws only when `state` has changed, so that focus and an unfolded chip stay as they are.
 * @param {PageRow} row @param {unknown} state @param {() => Element[]} draw
 */
function drawFooter({ box }, state, draw) {
  const drawnFrom = JSON.stringify(state);
  const earlier = footers.get(box);
  const footer = earlier?.footer ?? element("div", { className: "ecolink-footer" });
  if (earlier?.drawnFrom !== drawnFrom) footer.replaceChildren(...draw());
  footers.set(box, { footer, drawnFrom });
  if (!footer.hasChildNodes()) footer.remove();
  else if (footer.parentNode !== box) box.append(footer);
}
