// The panel: three views of the pool, and one memory opened over them.

import { Catalog } from "./catalog.js";
import { Empty, Notice } from "./controls.js";
import { Conversation } from "./conversation.js";
import { Entry } from "./entry.js";
import { Feed } from "./feed.js";
import { Bound, OutageShown, useReply } from "./hooks.js";
import { h, language, locale, React, t, ui } from "./host.js";
import { isHeld } from "./rows.js";
import { Suggestions } from "./suggestions.js";

/**
 * @import { ReactNode } from "react"
 * @import { Place } from "./replies.js"
 */

/** @param {import("./host-types.js").TabProps} props */
export function Panel({ sessionId, useTabInfo }) {
  const { visible } = useTabInfo().tab;
  const active = React.useSyncExternalStore((changed) => locale.subscribe(changed), language);
  const binding = React.useMemo(() => ({ conversation: sessionId, feed: new Feed() }), [sessionId]);
  React.useEffect(() => (visible ? binding.feed.follow(sessionId) : undefined), [binding, visible]);
  // The key starts the views afresh, so that nothing of one conversation shows in another.
  const views = h(Views, { key: `${sessionId} ${active}` });
  return h(
    "div",
    { className: "ecolink", "data-testid": "ecolink-panel", "data-conversation": sessionId },
    h(Bound.Provider, { value: binding }, views),
  );
}

function Views() {
  const { feed } = React.useContext(Bound);
  const id = React.useId();
  const [view, setView] = React.useState("memories");
  const { place, open, close, views } = useOpenedEntry();
  const status = useReply("status", {}, []);
  const state = useReply("state", {}, ["snapshot", "entry", "pool"]).reply;
  const waiting = useReply("suggestions", {}, ["suggestion"]).reply?.total ?? 0;
  const readOnly = status.reply?.readOnly ?? false;
  const program = status.reply?.program ?? "";
  const snapshots = state?.snapshots ?? [];
  const held = snapshots.filter(isHeld).length;
  const retry = () => feed.announce();

  if (status.failure && !status.reply) {
    return h(
      "div",
      { className: "ecolink-column", role: "alert" },
      h(
        Empty,
        { icon: ui.IconWarningOutlineRegular, title: t("down"), hint: status.failure.message },
        h(ui.Button, { variant: "outline", size: "sm", onClick: retry }, t("retry")),
      ),
    );
  }

  /** @type {(value: "memories" | "conversation" | "suggestions", count?: number) => { value: string, label: ReactNode }} */
  const tab = (value, count) => ({
    value,
    label: h(
      React.Fragment,
      null,
      h("span", { "data-short": t(`view.${value}.short`) }, h("span", null, t(`view.${value}`))),
      count ? h("span", { className: "ecolink-count" }, ` ${count}`) : null,
    ),
  });
  /** @type {(value: string, content: ReactNode) => ReactNode} */
  const page = (value, content) =>
    h(
      "div",
      {
        id: `${id}-${value}-panel`,
        role: "tabpanel",
        "aria-labelledby": `${id}-${value}`,
        className: "ecolink-column",
        hidden: view !== value,
      },
      content,
    );

  return h(
    OutageShown.Provider,
    { value: status.failure !== undefined },
    status.failure && h(Notice, { retry }, status.failure.message),
    !status.failure &&
      readOnly &&
      h(Notice, { tone: "warning", retry }, t("readOnly", { program })),
    state?.opening === "failed" && !place && h(Notice, null, t("opening.failed")),
    h(
      "div",
      { className: "ecolink-column", hidden: place !== undefined, ref: views },
      h(ui.SegmentedControl, {
        id,
        className: "ecolink-views",
        label: t("views"),
        value: view,
        options: [tab("memories"), tab("conversation", held), tab("suggestions", waiting)],
        onChange: setView,
      }),
      page("memories", h(Catalog, { snapshots, readOnly, open })),
      page("conversation", view === "conversation" && h(Conversation, { open })),
      page("suggestions", view === "suggestions" && h(Suggestions, { readOnly })),
    ),
    place && h(Entry, { key: place.ref, place, readOnly, close }),
  );
}

/** The memory that is open. Closing it gives the keyboard back to whatever opened it. */
function useOpenedEntry() {
  const [place, setPlace] = React.useState(/** @type {Place | undefined} */ (undefined));
  const opener = React.useRef(/** @type {Element | null} */ (null));
  const views = React.useRef(/** @type {HTMLDivElement | null} */ (null));
  React.useEffect(() => {
    if (place || !opener.current) return;
    const stillThere = views.current?.contains(opener.current);
    const target = stillThere
      ? opener.current
      : views.current?.querySelector("[aria-selected=true]");
    if (target instanceof HTMLElement) target.focus();
  }, [place]);
  /** @param {Place} wanted */
  function open(wanted) {
    opener.current = document.activeElement;
    setPlace(wanted);
  }
  return { place, open, close: () => setPlace(undefined), views };
}
