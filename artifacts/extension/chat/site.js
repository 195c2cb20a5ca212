// All that the extension knows of the site's markup.

import { conversationAt } from "../shared/chats.js";

export const ROW_KEY = "data-virtual-list-item-key";
export const MESSAGE = ".ds-message";
const ANSWER = ".ds-assistant-message-main-content";
export const NOT_TEXT = ".md-code-block-banner, .ds-markdown-cite, style, svg";
export const FORMULA = ".katex";
export const FORMULA_SOURCE = 'annotation[encoding="application/x-tex"]';

/**
 * The site reuses a row's elements for other messages, so none of this may be kept.
 * @typedef {object} PageRow
 * @property {Element} box holds the message and its buttons
 * @property {Element} message
 * @property {Element | undefined} answer the answer without its thinking
 * @property {Element | null} prompt the user's text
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
    const key = Number(box.getAttribute(ROW_KEY));
    const answer =
      message.querySelector(ANSWER) ??
      [...message.querySelectorAll(".ds-markdown")].find((it) => !it.closest(".ds-think-content"));
    const isThinking = message.querySelector(".ds-think-content");
    return {
      box,
      message,
      answer,
      prompt:
        answer || isThinking ? null : (message.querySelector(".ds-collapsible-text") ?? message),
      messageId: Number.isInteger(key) && key > 0 ? key : undefined,
      isLast: index === all.length - 1,
    };
  });
}

export function composer() {
  return [...document.querySelectorAll("textarea")].findLast(
    (box) => !box.closest(`[${ROW_KEY}]`) && box.checkVisibility(),
  );
}

/** The boxes in which the user is editing an earlier message. */
export function editBoxes() {
  return [...document.querySelectorAll("textarea")].filter((box) => box !== composer());
}

export function isDark() {
  return document.body.matches(".dark, [data-ds-dark-theme]");
}
