// The small things that are drawn under a message.

import { button, element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker, problemOf } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { refreshTags } from "./tags.js";

const LABELS = {
  remembered: "tagRemembered",
  waiting: "tagWaiting",
  dropped: "tagDropped",
  skipped: "tagSkipped",
};

/** A button that says so when it fails, or when the tab has outlived the extension.
 * @param {string} label @param {string} className @param {() => unknown} action */
export function pageButton(label, className, action) {
  return button(label, className, async () => {
    if (!chrome.runtime?.id) {
      return showNotice(t("reloadNeeded"), { label: t("reload"), reloads: true });
    }
    try {
      await action();
    } catch (error) {
      showNotice(problemOf(error).message);
    }
  });
}

/** @param {string} conversation @param {Tag} tag */
export function tagChip(conversation, { status, key, content, entry, undoable }) {
  if (status === "ignored") return null;
  const fact = key ? `${key}: ${content}` : content;
  const undo = () =>
    askWorker("undo", { conversation, ref: entry?.ref, version: entry?.version }).finally(
      refreshTags,
    );
  return element(
    "span",
    { className: `ecolink-chip ecolink-${status}` },
    element("b", {}, t(LABELS[status])),
    element("span", { className: "ecolink-fact", title: fact }, fact),
    undoable && pageButton(t("undo"), "ecolink-link", undo),
    status === "waiting" &&
      pageButton(t("review"), "ecolink-link", () => askWorker("openReviewInbox")),
  );
}

/** @param {string} added exactly what the model was given
 * @param {Recalled} [recalled] known only for a message that was sent from this tab */
export function addedChip(added, recalled) {
  const notes = [
    recalled?.items.length ? t("addedCount", recalled.items.length) : t("added"),
    recalled?.pools.map((name) => `#${name}`).join(" "),
    recalled?.leftOut && t("addedLeftOut", recalled.leftOut),
  ];
  return element(
    "details",
    { className: "ecolink-added" },
    element("summary", {}, notes.filter(Boolean).join(" · ")),
    element("div", {}, added),
  );
}
