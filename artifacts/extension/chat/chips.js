// The small things that are drawn under a message.

import { button, element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker, isAlive, problemOf } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { refreshStrip } from "./strip-frame.js";
import { refreshTags } from "./tags.js";

const LABELS = {
  remembered: "tagRemembered",
  outdated: "tagOutdated",
  waiting: "tagWaiting",
  dropped: "tagDropped",
  skipped: "tagSkipped",
};

/** A button that says so when it fails, or when the tab has outlived the extension.
 * @param {string} label @param {string} className @param {() => unknown} action */
export function pageButton(label, className, action) {
  return button(label, className, async () => {
    if (!isAlive()) {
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
export function tagChip(conversation, { status, key, content, entry, undoable, replaced }) {
  if (status === "ignored") return null;
  const name = key ? `${key}: ` : "";
  const title = replaced ? `${name}${replaced} → ${content}` : name + content;
  /** @param {string} label @param {string} request */
  const change = (label, request) =>
    pageButton(label, "ecolink-link", () =>
      askWorker(request, { conversation, ref: entry?.ref, version: entry?.version }).finally(() => {
        refreshTags();
        refreshStrip();
      }),
    );
  return element(
    "span",
    { className: `ecolink-chip ecolink-${status}` },
    element("b", {}, t(replaced && status === "remembered" ? "tagUpdated" : LABELS[status])),
    entry?.private && element("span", { className: "ecolink-private" }, t("private")),
    replaced && element("del", { className: "ecolink-fact", title }, name + replaced),
    replaced && "→",
    element("span", { className: "ecolink-fact", title }, replaced ? content : title),
    entry && !entry.private && change(t("makePrivate"), "makePrivate"),
    undoable && change(t("undo"), "undo"),
    status === "waiting" &&
      pageButton(t("review"), "ecolink-link", () => askWorker("openReviewInbox")),
  );
}

/** @param {string | undefined} added exactly what the model was given
 * @param {Departure} departure known only for a message that was sent from this tab */
export function departureChips(added, { count, leftOut, wasMissed, heldBack }) {
  const warning = wasMissed ? t("recallMissed") : heldBack && t(heldBack);
  const notes = [
    count ? t("addedCount", count) : t("added"),
    leftOut && t("addedLeftOut", leftOut),
  ];
  const chips = [
    warning && element("span", { className: "ecolink-missed", role: "status" }, warning),
    added &&
      element(
        "details",
        { className: "ecolink-added" },
        element("summary", {}, notes.filter(Boolean).join(" · ")),
        element("div", {}, added),
      ),
  ];
  return chips.flatMap((chip) => chip || []);
}
