// The "Memories" view: search, filters and pages of rows.

import {
  Action,
  Choice,
  Empty,
  IconAction,
  isComposing,
  Loading,
  Pager,
  ReadFailure,
} from "./controls.js";
import { drafts } from "./editor.js";
import { useReply } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { BulkReach } from "./reach.js";
import { isHeld, moveByArrows, nameOf, RowItem, StatusTag, Traits } from "./rows.js";

/** @import { Place, Row, Snapshot } from "./replies.js" */

const ROWS = 20;
// The service reads no more of a query than this.
const QUERY_CHARS = 500;
const EVERYTHING = { query: "", reach: "", kind: "", pool: "" };

/** @param {{ snapshots: Snapshot[], readOnly: boolean, open: (place: Place) => void }} props */
export function Catalog({ snapshots, readOnly, open }) {
  const [scope, setScope] = React.useState(EVERYTHING);
  const [offset, setOffset] = React.useState(0);
  // By ref, while the user is selecting. It lasts through searches and pages.
  const [selected, setSelected] = React.useState(
    /** @type {Map<string, Row> | undefined} */ (undefined),
  );
  const list = React.useRef(/** @type {HTMLUListElement | null} */ (null));
  const { reach, ...others } = scope;
  const classified =
    reach === "private" ? { private: true } : reach && { injectionPolicy: reach, private: false };
  const asked = { ...others, ...classified, offset, limit: ROWS };
  const { reply, failure, current } = useReply("search", asked, ["entry", "pool"]);
  /** @param {Partial<typeof EVERYTHING>} change */
  const narrow = (change) => {
    setScope({ ...scope, ...change });
    setOffset(0);
  };
  // The last page may have been emptied from elsewhere.
  if (current && offset > 0 && reply?.items.length === 0) setOffset(0);
  React.useEffect(() => {
    list.current?.scrollTo({ top: 0 });
  }, [scope, reply?.offset]);

  const shown = reply?.items ?? [];

  /** @param {Row[]} rows @param {string} label */
  function tickBox(rows, label) {
    const checked = rows.length > 0 && rows.every(({ ref }) => selected?.has(ref));
    function toggle() {
      const next = new Map(selected);
      for (const row of rows) {
        if (checked) next.delete(row.ref);
        else next.set(row.ref, row);
      }
      setSelected(next);
    }
    return h("input", { type: "checkbox", checked, "aria-label": label, onChange: toggle });
  }

  /** @param {Row} row */
  function item(row) {
    const own = snapshots.filter((snapshot) => snapshot.entry.ref === row.ref);
    return h(RowItem, {
      key: row.ref,
      row,
      tags: h(RowTags, { row, snapshots: own }),
      lead: selected && tickBox([row], nameOf(row)),
      open: () => open({ ref: row.ref, query: scope.query }),
    });
  }

  function results() {
    if (!reply) return !failure && h(Loading);
    if (reply.total > 0) {
      const look = { className: "ecolink-list ecolink-scroll", "aria-busy": !current };
      return h("ul", { ...look, ref: list }, reply.items.map(item));
    }
    if (!Object.values(scope).some(Boolean)) {
      const icon = ui.IconDatabaseOutlineRegular;
      return current && h(Empty, { icon, title: t("empty"), hint: t("empty.hint") });
    }
    const filtered = scope.reach || scope.kind || scope.pool;
    const clear = () => narrow({ ...EVERYTHING, query: scope.query });
    return h(
      Empty,
      { icon: ui.IconSearchOutlineRegular, title: t("noMatch"), hint: t("noMatch.hint") },
      filtered && h(Action, { variant: "outline", onClick: clear }, t("filters.clear")),
    );
  }

  return h(
    "div",
    {
      className: "ecolink-column",
      onKeyDown: (/** @type {import("react").KeyboardEvent<HTMLElement>} */ event) =>
        isComposing(event) || moveByArrows(event),
    },
    h(SearchBox, { search: (query) => query === scope.query || narrow({ query }) }),
    h(
      "div",
      { className: "ecolink-filters" },
      h(Filters, { scope, narrow }),
      h(
        "span",
        { className: "ecolink-note", role: "status" },
        reply && t("total", { count: reply.total }),
      ),
      h(
        Action,
        {
          disabled: readOnly && !selected,
          onClick: () => setSelected(selected ? undefined : new Map()),
        },
        t(selected ? "select.done" : "select"),
      ),
    ),
    selected &&
      h(
        "label",
        { className: "ecolink-select-all ecolink-note" },
        tickBox(shown, t("select.all")),
        t("select.all"),
      ),
    h(ReadFailure, { failure }),
    results(),
    reply &&
      reply.total > ROWS &&
      h(Pager, {
        label: t("range.rows", {
          first: reply.offset + 1,
          last: reply.offset + reply.items.length,
          total: reply.total,
        }),
        previous: offset > 0 ? () => setOffset(offset - ROWS) : undefined,
        next: offset + ROWS < reply.total ? () => setOffset(offset + ROWS) : undefined,
      }),
    selected &&
      h(BulkReach, {
        // A row that is on show counts as the user sees it now.
        rows: [...selected.values()].map((row) => shown.find(({ ref }) => ref === row.ref) ?? row),
        done: () => setSelected(undefined),
      }),
  );
}

/** @param {{ row: Row, snapshots: Snapshot[] }} props */
function RowTags({ row, snapshots }) {
  const held = snapshots.filter(isHeld);
  const current = held.filter(({ outdated }) => !outdated);
  const status = current.find((one) => one.status === "pending")?.status ?? current[0]?.status;
  const { injectionPolicy: policy } = row;
  return h(
    React.Fragment,
    null,
    drafts.has(row.ref) && h(ui.Tag, { tone: "warning" }, t("editor.unsaved")),
    h(Traits, { row }),
    !row.private && policy !== "manual" && h(ui.Tag, { tone: "info" }, t(policy)),
    status && h(StatusTag, { status }),
    !status && held[0] && h(ui.Tag, null, t(`${held[0].status}.older`)),
  );
}

/** @param {{ search: (query: string) => void }} props */
function SearchBox({ search }) {
  const [typed, setTyped] = React.useState("");
  const input = React.useRef(/** @type {HTMLInputElement | null} */ (null));
  function clear() {
    setTyped("");
    search("");
    input.current?.focus();
  }
  return h(
    "div",
    { className: "ecolink-search" },
    h(ui.Input, {
      ref: input,
      role: "searchbox",
      value: typed,
      icon: h(ui.IconSearchOutlineRegular, { size: 14 }),
      placeholder: t("search"),
      "aria-label": t("search"),
      maxLength: QUERY_CHARS,
      autoComplete: "off",
      spellCheck: false,
      // An input method's half-typed pinyin is shown, but is not a query.
      onChange(event) {
        setTyped(event.target.value);
        if (!(/** @type {InputEvent} */ (event.nativeEvent).isComposing))
          search(event.target.value);
      },
      onCompositionEnd: (event) => search(event.currentTarget.value),
      onKeyDown(event) {
        if (event.key !== "Escape" || !typed || isComposing(event)) return;
        event.preventDefault();
        event.stopPropagation();
        clear();
      },
    }),
    typed &&
      h(IconAction, { icon: ui.IconCloseOutlineRegular, label: t("search.clear"), onClick: clear }),
  );
}

/** @param {{ scope: typeof EVERYTHING, narrow: (change: Partial<typeof EVERYTHING>) => void }} props */
function Filters({ scope, narrow }) {
  const pools = useReply("pools", {}, ["pool", "entry"]).reply?.items ?? [];
  // There is one for every web chat, and a search finds what they hold.
  const listed = pools.filter(({ kind }) => kind !== "chat");
  /** @param {("private" | "universal" | "project" | "manual" | "fact" | "artifact")[]} ids */
  const named = (...ids) => ids.map((id) => ({ id, label: t(id) }));
  /** @type {["reach" | "kind" | "pool", { id: string, label: string }[]][]} */
  const filters = [
    ["reach", named("private", "manual", "project", "universal")],
    ["kind", named("fact", "artifact")],
    ["pool", listed.map(({ id, name }) => ({ id, label: name }))],
  ];
  return filters.map(([field, options]) =>
    h(Choice, {
      key: field,
      name: t(`filter.${field}`),
      value: scope[field],
      options: [{ id: "", label: t("filter.any") }, ...options],
      onChange: (id) => narrow({ [field]: id }),
    }),
  );
}
