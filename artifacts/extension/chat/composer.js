// Writing into the site's text boxes.

import { findBlock } from "./recall.js";
import { composer, editBoxes, textIn } from "./site.js";

/** @param {{text: string}} request @returns {boolean} whether the page kept the text */
export function insertIntoComposer({ text }) {
  const box = composer();
  if (!box) return false;
  box.focus();
  if (!(box instanceof HTMLTextAreaElement)) {
    return document.execCommand("insertText", false, `${textIn(box).trim() && "\n"}${text}\n`);
  }
  const { value, selectionStart: start, selectionEnd: end } = box;
  // On lines of its own, so that it runs into nothing before or after it.
  const before = /[^\n]$/.test(value.slice(0, start)) ? "\n" : "";
  const after = text.endsWith("\n") || value[end] === "\n" ? "" : "\n";
  const written = replaceRange(box, before + text + after, start, end);
  return box.value === written;
}

export function removeBlocksFromEditBoxes() {
  for (const box of editBoxes()) {
    const block = findBlock(box.value);
    if (block) replaceRange(box, "", ...block.span);
  }
}

/** @param {HTMLTextAreaElement} box @param {string} text @param {number} start @param {number} end */
function replaceRange(box, text, start, end) {
  box.setRangeText(text, start, end, "end");
  const written = box.value;
  // Without the event, React would put its own value back.
  box.dispatchEvent(new Event("input", { bubbles: true }));
  return written;
}
