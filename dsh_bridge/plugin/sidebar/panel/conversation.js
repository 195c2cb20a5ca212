// The "This conversation" view: what DSH's transcript does not show.

import { Action, dotted, Empty, Loading, Notice, Pager, ReadFailure } from "./controls.js";
import { usePages, useReply, useWriter } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { moveByArrows, RowItem, WaitsTag } from "./rows.js";

/**
 * @import { ReactNode } from "react"
 * @import { Place, Row, Snapshot } from "./replies.js"
 */

/** @param {{ open: (place: Place) => void }} props */
export function Conversation({ open }) {
  const pages = usePages();
  const asked = { offset: pages.offset };
  const { reply, failure, current } = useReply("state", asked, ["snapshot", "entry", "pool"]);
  const canceller = useWriter();
  if (!reply) return failure ? h(ReadFailure, { failure }) : h(Loading);
  const { budget, opening, upcoming, snapshots, leftOut } = reply;

  /** @type {(label: string, onClick: () => void) => ReactNode} */
  const action = (label, onClick) => h(Action, { variant: "outline", onClick }, label);

  /** @param {Snapshot} snapshot */
  function snapshotItem(snapshot) {
    const { id, entry, number, offset, end, form, status } = snapshot;
    const place = {
      ref: entry.ref,
      number,
      offset,
      ...(form === "page" && { limit: end - offset }),
    };
    const show = snapshot.trashed ? undefined : () => open(place);
    const actions = {
      pending: action(t("cancel"), () => canceller.write("cancel", { id })),
      admitted: null,
      compacted: show && action(t("inject.again"), show),
      withdrawn: show && action(t("inject.choose"), show),
    };
    return h(RowItem, {
      key: id,
      row: entry,
      note: noteOn(snapshot),
      tags: h(SnapshotTags, { snapshot }),
      action: actions[status],
      open: show,
    });
  }
  /** @type {(row: Row, offer?: boolean) => ReactNode} */
  function rowItem(row, offer) {
    const show = () => open({ ref: row.ref });
    return h(RowItem, {
      key: row.ref,
      row,
      open: show,
      action: offer && action(t("inject.choose"), show),
    });
  }
  /** @param {Snapshot["status"]} status */
  function group(status) {
    const items = snapshots.filter((snapshot) => snapshot.status === status).map(snapshotItem);
    return h(Group, { title: t(status), hint: t(`${status}.hint`, { budget }), items });
  }

  if (snapshots.length + upcoming.length + leftOut.total === 0) {
    const hint = opening === "failed" ? undefined : t(`opening.${opening}.empty`);
    return h(
      Empty,
      { icon: ui.IconContextInjectionOutlineRegular, title: t("conversation.empty"), hint },
      h("p", null, t("conversation.empty.hint")),
    );
  }
  return h(
    "div",
    { className: "ecolink-scroll", onKeyDown: moveByArrows },
    h(ReadFailure, { failure }),
    canceller.failure && h(Notice, null, canceller.failure.message),
    (opening === "off" || opening === "none") &&
      h("p", { className: "ecolink-note ecolink-about" }, t(`opening.${opening}.empty`)),
    group("pending"),
    h(Group, {
      title: t("opening"),
      hint: t("opening.hint"),
      items: upcoming.map((row) => rowItem(row)),
    }),
    group("admitted"),
    group("compacted"),
    group("withdrawn"),
    h(Group, {
      title: t(opening === "waiting" ? "leftOut.soon" : "leftOut"),
      hint: t("leftOut.hint", { budget }),
      total: leftOut.total,
      items: leftOut.items.map((row) => rowItem(row, true)),
    }),
    h(Pager, pages.through(leftOut, current)),
  );
}

/** @param {{ title: string, hint: string, items: ReactNode[], total?: number }} props */
function Group({ title, hint, items, total = items.length }) {
  if (total === 0) return null;
  return h(
    "section",
    { className: "ecolink-group", "aria-label": title },
    h("h3", null, title, h("span", { className: "ecolink-count" }, ` ${total}`)),
    h("p", { className: "ecolink-note" }, hint),
    h("ul", { className: "ecolink-list" }, items),
  );
}

/** @param {Snapshot} snapshot */
function noteOn({ form, offset, end, totalChars, number, cost }) {
  const part =
    form === "page"
      ? t("range.chars", { first: offset + 1, last: end, total: totalChars })
      : t(`form.${form}`);
  return dotted(part, t("version", { number }), t("cost.spent", { cost }));
}

/** @param {{ snapshot: Snapshot }} props */
function SnapshotTags({ snapshot: { opening, outdated, trashed, status, fits, waits } }) {
  return h(
    React.Fragment,
    null,
    opening && h(ui.Tag, { tone: "info" }, t("opening")),
    outdated && !trashed && h(ui.Tag, null, t("outdated")),
    trashed && h(ui.Tag, null, t("trashed")),
    status === "pending" && !fits && h(ui.Tag, { tone: "danger" }, t("blocked")),
    waits && h(WaitsTag),
  );
}
