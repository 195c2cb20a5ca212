// The service worker. The browser stops it when idle, so it keeps nothing in variables, and every
// listener is added as it starts.

import { answerMessages, CHAT_ORIGIN } from "../shared/messages.js";
import { newChatKey } from "../shared/storage.js";
import { updateBadge } from "./badge.js";
import { chatHandlers, fileChat, preview, wake } from "./chat.js";
import { approvalRequest, checkConnection, connect } from "./connecting.js";
import { createMenu, saveSelection } from "./menu.js";
import * as outbox from "./outbox.js";
import { call } from "./service.js";
import { askTabsToReload, reloadIfReplaced } from "./upgrade.js";

/** For the popup, the editor and the strip. @type {Handlers} */
const ownHandlers = {
  api: ({ method, path, body }) => call(method, path, body),
  connect,
  checkConnection,
  preview,
  fileChat,
  outbox: outbox.summary,
  flush: outbox.flush,
  retryRefused: outbox.retryRefused,
  discardRefused: outbox.discardRefused,
  forgetLost: outbox.forgetLost,
};

/** For `approval.js`, which runs only on Ecolink's own pages. @type {Handlers} */
const approvalHandlers = { approvalRequest, approved: wake };

answerMessages(({ origin }) => {
  if (origin === location.origin) return ownHandlers;
  return origin === CHAT_ORIGIN ? chatHandlers : approvalHandlers;
});

chrome.runtime.onInstalled.addListener(({ reason }) => {
  createMenu();
  if (reason === "install" || reason === "update") askTabsToReload();
  // A new extension's icon is hidden in a menu, so show the way to connect.
  if (reason === "install") chrome.tabs.create({ url: "popup/popup.html" });
});
chrome.runtime.onStartup.addListener(outbox.flush);
chrome.alarms.onAlarm.addListener(outbox.flush);
chrome.tabs.onRemoved.addListener((tabId) => chrome.storage.session.remove(newChatKey(tabId)));
chrome.contextMenus.onClicked.addListener(saveSelection);
chrome.storage.local.onChanged.addListener(({ outbox, link, lost }) => {
  if (outbox || link || lost) updateBadge();
});

// Older browsers cannot close this area to content scripts. The page itself never has access.
chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }).catch(() => {});
updateBadge();
reloadIfReplaced();
