// All that the extension knows of the site's markup.

import { conversationAt } from "../shared/messages.js";

export const ROW_KEY = "data-virtual-list-item-key";
export const MESSAGE = ".ds-message";
const ANSWER = ".ds-assistant-message-main-content";
const THINKING = ".ds-think-content";
export const NOT_TEXT = ".md-code-block-banner, .ds-markdown-cite, style, svg";
/** How long the page must stay as it is before its text is taken to be whole. */
export const SETTLE_MS = 1000;
export const CONTROLS =
  'button, a[href], input, select, textarea, [role="button"], [role^="menu"], [tabindex="0"]';
const TEXT_BOX = 'textarea, [contenteditable]:not([contenteditable="false"])';
const NOT_COMPOSER = `[${ROW_KEY}], ${MESSAGE}, dialog, [role="dialog"]`;
/** How much taller and wider than its text box the card around it may be. */
const CARD_MARGIN = { height: 180, width: 120 };
export const FORMULA = ".katex";
export const FORMULA_SOURCE = 'annotation[encoding="application/x-tex"]';

/**
 * The site reuses a row's elements for other messages, so none of this may be kept.
 * @typedef {object} PageRow
 * @property {Element} box holds the message and its buttons
 * @property {Element} message
 * @property {Element[] | null} answer without its thinking, in parts if a search came in between
 * @property {Element | null} prompt the user's text
 * @property {string | null} key a made-up one for a message that was just sent
 * @property {number | undefined} messageId a hint, never proof
 * @property {boolean} isLast
 */

export function openConversation() {
  return conversationAt(location.href);
}

/** @returns {PageRow[]} */
export function pageRows() {
  return Array.from(document.querySelectorAll(MESSAGE)).map((message, index, all) => {
    const box = message.closest(`[${ROW_KEY}]`) ?? message.parentElement ?? message;
    const key = box.getAttribute(ROW_KEY);
    const id = Number(key);
    const answer = partsIn(message, ANSWER) ?? partsIn(message, ".ds-markdown");
    const isThinking = message.querySelector(THINKING);
    return {
      box,
      message,
      answer,
      prompt:
        answer || isThinking ? null : (message.querySelector(".ds-collapsible-text") ?? message),
      key,
      messageId: Number.isInteger(id) && id > 0 ? id : undefined,
      isLast: index === all.length - 1,
    };
  });
}

/** @param {Element} message @param {string} selector */
function partsIn(message, selector) {
  const parts = [...message.querySelectorAll(selector)].filter(
    (part) => !part.closest(THINKING) && !part.parentElement?.closest(selector),
  );
  return parts.length ? parts : null;
}

/** A page may also have a search box or a form. Take the box that has text, else the widest. */
export function composer() {
  const boxes = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(TEXT_BOX));
  const hasText = (/** @type {HTMLElement} */ box) => Number(/\S/.test(textIn(box)));
  return [...boxes]
    .filter((box) => !box.closest(NOT_COMPOSER) && isShown(box))
    .toSorted((a, b) => hasText(a) - hasText(b) || a.offsetWidth - b.offsetWidth)
    .at(-1);
}

/** A box that grows with its text often has an unseen twin, which measures it. @param {Element} box */
function isShown(box) {
  const { right, height } = box.getBoundingClientRect();
  const isDrawn = box.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return isDrawn && box.ariaHidden !== "true" && right > 0 && height > 0;
}

/** @param {HTMLElement} box */
export function textIn(box) {
  // biome-ignore lint/performance/useDomNodeTextContent: the line breaks are wanted
  return box instanceof HTMLTextAreaElement ? box.value : box.innerText;
}

/** @param {Element} box */
export function sendButton(box) {
  return [...composerCard(box).querySelectorAll(CONTROLS)].findLast((it) => it.checkVisibility());
}

/** The site draws the box, its buttons and its attachments as one card. @param {Element} box */
export function composerCard(box) {
  const { width, height } = box.getBoundingClientRect();
  let card = box;
  for (
    let outer = box.parentElement;
    outer && outer !== document.body;
    outer = outer.parentElement
  ) {
    const size = outer.getBoundingClientRect();
    const isLarger =
      size.width > width + CARD_MARGIN.width || size.height > height + CARD_MARGIN.height;
    if (isLarger || outer.querySelector(MESSAGE)) break;
    // Further out there may be a heading or a footnote, but no border.
    if (card === box || getComputedStyle(outer).borderTopLeftRadius !== "0px") card = outer;
  }
  return card;
}

/** The boxes in which the user is editing an earlier message. */
export function editBoxes() {
  return [...document.querySelectorAll("textarea")].filter((box) => box !== composer());
}

export function theme() {
  return document.body.matches(".dark, [data-ds-dark-theme]") ? "dark" : "light";
}
