// The extension's side of a chat tab.

import { t } from "../shared/i18n.js";
import { answerMessages, askWorker } from "../shared/messages.js";
import { stopReadingCachedRows } from "./cached-chat.js";
import { captureResponse, takeReceipt, withholdIfOff } from "./capture.js";
import { insertIntoComposer } from "./composer.js";
import { editorHandlers } from "./editor-frame.js";
import { takeHistory } from "./hook-channel.js";
import { noteDeparture, recall } from "./recall.js";
import { watchRows } from "./rows.js";
import { refreshStrip, watchComposer } from "./strip-frame.js";
import { refreshTags } from "./tags.js";

const WAKE_INTERVAL_MS = 20_000;

/** All that an event from the page can cause. Any of the page's scripts can send one.
 * @type {Record<string, (message: any) => unknown>} */
const pageHandlers = {
  recall,
  departed(news) {
    stopReadingCachedRows();
    noteDeparture(news);
  },
  began: withholdIfOff,
  response: captureResponse,
  historyRead: takeHistory,
};

/** @returns {(event: CustomEvent) => void} what to do with each event from the hook */
export function start() {
  // Read while they still can be: they are shown once the extension has gone.
  for (const name of ["reloadNeeded", "reload", "saveAnswer"]) t(name);
  answerMessages(() => ({
    ...editorHandlers,
    receipt: takeReceipt,
    insert: insertIntoComposer,
  }));
  keepWorkerAwakeWhileTyping();
  watchComposer();
  watchRows();
  // The user may have reviewed or changed a fact in the meantime.
  for (const refresh of [refreshTags, refreshStrip]) addEventListener("focus", refresh);

  return ({ detail }) => {
    const message = JSON.parse(detail);
    if (Object.hasOwn(pageHandlers, message.type)) pageHandlers[message.type](message);
  };
}

function keepWorkerAwakeWhileTyping() {
  let wokenAt = 0;
  /** @param {Event} event */
  function wake({ isTrusted }) {
    if (!isTrusted || Date.now() - wokenAt < WAKE_INTERVAL_MS) return;
    wokenAt = Date.now();
    askWorker("wake").catch(() => {});
  }
  for (const type of ["input", "pointerdown"]) document.addEventListener(type, wake, true);
}
