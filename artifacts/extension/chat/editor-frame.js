// The editor is an extension page in a frame, so the site can neither read it nor type in it.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { showNotice } from "../shared/notice.js";
import { readText, shownAnswer } from "./page-text.js";
import { openConversation, pageRows, theme } from "./site.js";
import { findSource } from "./streams.js";

/** Set only by a real click: an editor that the page opens for itself stays empty.
 * @type {{read: () => ShownAnswer | undefined, dialog: HTMLDialogElement} | null} */
let editing = null;

/** The row is read now, since it may show another answer than when its button was drawn.
 * @param {Element} box */
export function openEditor(box) {
  editing?.dialog.remove();
  const src = chrome.runtime.getURL(`editor/editor.html?theme=${theme()}`);
  const frame = element("iframe", { src, title: t("saveAnswer") });
  const dialog = element("dialog", { className: "ecolink-editor" }, frame);
  // A click outside closes it. That loses nothing, since edits are kept as a draft.
  dialog.setAttribute("closedby", "any");
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (editing?.dialog === dialog) editing = null;
  });
  editing = { read: readerOf(box), dialog };
  editing.read();
  document.body.append(dialog);
  dialog.showModal();
}

/** Follows an answer that is still being written, until its row is given to another. @param {Element} box */
function readerOf(box) {
  const rowNow = () => pageRows().find((row) => row.box === box);
  const [conversation, key] = [openConversation(), rowNow()?.key];
  /** @type {ShownAnswer & {pageCopy: string} | undefined} */
  let shown;
  return () => {
    const row = rowNow();
    if (row?.answer && row.key === key && openConversation() === conversation) {
      shown = { ...shownAnswer(row, row.answer), pageCopy: readText(row.answer, true).text };
    }
    return shown;
  };
}

/** What the editor may ask of its tab. @type {Handlers} */
export const editorHandlers = {
  shownAnswer: () => editing?.read(),
  findSource({ wantsAll }) {
    const shown = editing?.read();
    return shown && findSource(shown, wantsAll);
  },
  closeEditor({ notice }) {
    editing?.dialog.close();
    if (notice) showNotice(notice);
  },
};
