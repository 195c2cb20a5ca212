// A memory as a line of a list.

import { dotted } from "./controls.js";
import { dateOf, h, t, ui } from "./host.js";

/**
 * @import { KeyboardEvent, ReactNode } from "react"
 * @import { Row, Snapshot } from "./replies.js"
 */

const TONES = /** @type {const} */ ({ pending: "warning", admitted: "success" });

/** @param {{ status: keyof typeof TONES }} props */
export const StatusTag = ({ status }) => h(ui.Tag, { tone: TONES[status] }, t(status));

/** @param {Snapshot} snapshot @returns {snapshot is Snapshot & { status: keyof typeof TONES }} */
export const isHeld = (snapshot) => snapshot.status in TONES;

export const WaitsTag = () => h("span", { title: t("waits.hint") }, h(ui.Tag, null, t("waits")));

/** @param {Row} row */
function summaryOf({ kind, preview, partial, matchOffset }) {
  // A passage from the middle of a text is not Markdown that can be read alone.
  const plain = kind === "artifact" && !matchOffset && ui.extractMarkdownPlainText(preview);
  return (plain || preview) + (partial ? "…" : "");
}

/** @param {Row} row */
export const nameOf = (row) => row.key ?? summaryOf(row);

/** @param {Row} row */
export const factsAbout = (row) =>
  dotted(t(row.kind), row.pool, t("chars", { count: row.chars }), dateOf(row.timestamp));

/** @param {{ row: Row }} props */
export const Traits = ({ row }) => [
  row.private && h(ui.Tag, { key: "private", tone: "danger" }, t("private")),
  row.pinned && h(ui.Tag, { key: "pinned" }, t("pinned")),
  row.archived && h(ui.Tag, { key: "archived" }, t("archived")),
];

/**
 * @param {{
 *   row: Row, note?: string, tags?: ReactNode, lead?: ReactNode, action?: ReactNode,
 *   open?: () => void,
 * }} props
 */
export function RowItem({ row, note = factsAbout(row), tags, lead, action, open }) {
  const title = row.key
    ? h("span", { className: "ecolink-name ecolink-clipped" }, row.key)
    : h("span", { className: "ecolink-clamped" }, summaryOf(row));
  return h(
    "li",
    { className: "ecolink-row" },
    lead,
    h(
      "button",
      { type: "button", className: "ecolink-open", disabled: !open, onClick: open },
      h(
        "span",
        { className: "ecolink-line" },
        title,
        h("span", { className: "ecolink-tags" }, tags),
      ),
      row.key && h("span", { className: "ecolink-summary ecolink-clamped" }, summaryOf(row)),
      h("span", { className: "ecolink-note" }, note),
    ),
    action,
  );
}

/**
 * Up and Down move between the search box and the rows of a view.
 * @param {KeyboardEvent<HTMLElement>} event
 */
export function moveByArrows(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [
    ...event.currentTarget.querySelectorAll("[role=searchbox], .ecolink-open:enabled"),
  ];
  const position = stops.indexOf(/** @type {Element} */ (event.target));
  if (!step || position < 0) return;
  event.preventDefault();
  /** @type {HTMLElement | undefined} */ (stops[position + step])?.focus();
}
