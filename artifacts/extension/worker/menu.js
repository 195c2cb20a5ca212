// The context menu's "save the selection", on any site.

import { t } from "../shared/i18n.js";
import { showNotice } from "../shared/notice.js";
import { readLink } from "../shared/storage.js";
import * as outbox from "./outbox.js";

const NOTICES = { delivered: "saved", waiting: "selectionWaiting", lost: "selectionLost" };

export async function createMenu() {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({ id: "save", title: t("saveSelection"), contexts: ["selection"] });
}

/** @param {chrome.contextMenus.OnClickData} click @param {chrome.tabs.Tab} [tab] */
export async function saveSelection({ selectionText = "", frameId = 0 }, tab) {
  const tabId = tab?.id ?? chrome.tabs.TAB_ID_NONE;
  // The browser's own copy has lost its line breaks, but is all there is of a PDF.
  const [selected] = await chrome.scripting
    .executeScript({ target: { tabId, frameIds: [frameId] }, func: () => String(getSelection()) })
    .catch(() => []);
  const content = selected?.result?.trim() ? selected.result : selectionText;
  const notice = (await readLink()).wasApproved
    ? NOTICES[await outbox.post({ kind: "selection", content })]
    : "notConnected";
  await chrome.scripting
    .executeScript({ target: { tabId }, func: showNotice, args: [t(notice)] })
    .catch(() => {});
}
