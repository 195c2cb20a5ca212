// The one control for who gets a memory. The service words each choice, as it does for the admin.

import { Action, Choice, Notice } from "./controls.js";
import { useReply, useWriter } from "./hooks.js";
import { h, React, t } from "./host.js";

/** @import { ReachChoice, Row } from "./replies.js" */

/** @param {{ entry: Row, readOnly: boolean }} props */
export function EntryReach({ entry, readOnly }) {
  const { ref, version } = entry;
  const choices = useReply("choices", { ref }, ["entry", "pool"]).reply?.items ?? [];
  const pools = useReply("pools", {}, ["pool"]).reply?.items ?? [];
  const { write, busy, failure } = useWriter();
  const homes = pools.filter(({ id, kind }) => kind !== "chat" || id === entry.poolId);
  return h(
    React.Fragment,
    null,
    h(
      Choices,
      {
        choices,
        disabled: readOnly || busy,
        choose: (reach) => write("classify", { reach, entries: [{ ref, version }] }),
      },
      h(Choice, {
        name: t("move"),
        value: entry.poolId,
        shown: entry.pool,
        disabled: readOnly || busy,
        options: homes.map(({ id, name }) => ({ id, label: name })),
        onChange: (pool) => pool === entry.poolId || write("change", { ref, version, pool }),
      }),
    ),
    failure && h(Notice, null, failure.message),
  );
}

/** @param {{ rows: Row[], done: () => void }} props */
export function BulkReach({ rows, done }) {
  const choices = useReply("choices", {}, []).reply?.items ?? [];
  const { write, busy, failure } = useWriter();
  /** @param {string} reach */
  async function choose(reach) {
    const entries = rows.map(({ ref, version }) => ({ ref, version }));
    if (await write("classify", { reach, entries })) done();
  }
  return h(
    "section",
    { className: "ecolink-bulk", "aria-label": t("selection") },
    h(
      Choices,
      { choices, choose, disabled: busy || rows.length === 0 },
      h("span", { className: "ecolink-note" }, t("selected", { count: rows.length })),
    ),
    failure && h(Notice, null, failure.message),
  );
}

/**
 * The line is that of the choice under the pointer or the keyboard, else of the one in force.
 * @param {{
 *   choices: ReachChoice[], disabled: boolean, choose: (reach: string) => void,
 *   children?: import("react").ReactNode,
 * }} props
 */
function Choices({ choices, disabled, choose, children }) {
  const [considered, setConsidered] = React.useState("");
  const explained =
    choices.find(({ value }) => value === considered) ?? choices.find(({ chosen }) => chosen);
  const leave = () => setConsidered("");
  const buttons = choices.map(({ value, label, chosen, available }) =>
    h(
      Action,
      {
        key: value,
        "aria-pressed": chosen,
        disabled: disabled || !available,
        onClick: () => chosen || choose(value),
        onFocus: () => setConsidered(value),
        onMouseEnter: () => setConsidered(value),
      },
      label,
    ),
  );
  const group = { role: "group", "aria-label": t("reach"), onBlur: leave, onMouseLeave: leave };
  return h(
    "div",
    { className: "ecolink-reach" },
    h("div", group, buttons),
    children,
    h(
      "p",
      { className: "ecolink-note", "aria-live": "polite" },
      explained?.line ?? t("reach.hint"),
    ),
  );
}
