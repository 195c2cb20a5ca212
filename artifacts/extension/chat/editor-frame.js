// The editor is an extension page in a frame, so the site can neither read it nor type in it.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { showNotice } from "../shared/notice.js";
import { isDark } from "./site.js";
import { findSource } from "./streams.js";

/** Set only by a real click: an editor that the page opens for itself stays empty.
 * @type {{shown: ShownAnswer, pageCopy: string, dialog: HTMLDialogElement} | null} */
let editing = null;

/** @param {ShownAnswer} shown @param {string} pageCopy to save if no source can be found */
export function openEditor(shown, pageCopy) {
  editing?.dialog.remove();
  const theme = isDark() ? "dark" : "light";
  const src = chrome.runtime.getURL(`editor/editor.html?theme=${theme}`);
  const frame = element("iframe", { src, title: t("saveAnswer") });
  const dialog = element("dialog", { className: "ecolink-editor" }, frame);
  // A click outside closes it. That loses nothing, since edits are kept as a draft.
  dialog.setAttribute("closedby", "any");
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (editing?.dialog === dialog) editing = null;
  });
  editing = { shown, pageCopy, dialog };
  document.body.append(dialog);
  dialog.showModal();
}

/** What the editor may ask of its tab. @type {Handlers} */
export const editorHandlers = {
  shownAnswer: () => editing && { ...editing.shown, pageCopy: editing.pageCopy },
  findSource: ({ wantsAll }) => editing && findSource(editing.shown, wantsAll),
  closeEditor({ notice }) {
    editing?.dialog.close();
    if (notice) showNotice(notice);
  },
};
