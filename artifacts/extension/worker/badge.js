import { t } from "../shared/i18n.js";
import { readLink } from "../shared/storage.js";
import * as outbox from "./outbox.js";

const AMBER = "#b45309";
const RED = "#b91c1c";

/** The number of items in the outbox, or "!" when the user is needed for something else. */
export function updateBadge() {
  return navigator.locks.request("badge", async () => {
    const { waiting, refusals, nearlyFull, lost } = await outbox.summary();
    const count = waiting + refusals.length;
    const needsUser = (await readLink()).state !== "connected" || nearlyFull || lost > 0;
    await chrome.action.setBadgeBackgroundColor({ color: needsUser ? RED : AMBER });
    await chrome.action.setBadgeText({ text: String(count || (needsUser ? "!" : "")) });
    await chrome.action.setTitle({ title: count ? t("outboxWaiting", count) : "Ecolink" });
  });
}
