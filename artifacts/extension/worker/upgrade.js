// Ecolink replaces the extension's files when it is upgraded, but a browser goes on with the old code.

import { t } from "../shared/i18n.js";
import { showNotice } from "../shared/notice.js";
import { stored } from "../shared/storage.js";
import { chatTabs } from "./delivery.js";

export async function reloadIfReplaced() {
  const manifest = await fetch("/manifest.json", { cache: "no-store" });
  const { version_name: onDisk } = await manifest.json();
  const running = await stored("stamp", null);
  if (running === onDisk) return;
  await chrome.storage.local.set({ stamp: onDisk });
  if (running) chrome.runtime.reload();
}

/** Tabs that were open before an install or an update have none of the new code. */
export async function askTabsToReload() {
  for (const { id: tabId = chrome.tabs.TAB_ID_NONE } of await chatTabs()) {
    const action = { label: t("reload"), reloads: true };
    chrome.scripting
      .executeScript({ target: { tabId }, func: showNotice, args: [t("reloadNeeded"), action] })
      .catch(() => {});
  }
}
