// Notices above DSH's message box, for what its own screen would leave unsaid.

import { Action, IconAction, Notice } from "./controls.js";
import { Feed } from "./feed.js";
import { Bound, useReply, useWriter } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { routeUrl } from "./route-client.js";
import { nameOf } from "./rows.js";

/** @import { DockProps, Ran } from "./host-types.js" */

/** @param {DockProps & { ran?: Ran }} props */
export function Dock(props) {
  const { sessionId, session, ran } = props;
  const binding = React.useMemo(() => ({ conversation: sessionId, feed: new Feed() }), [sessionId]);
  return h(
    Bound.Provider,
    { value: binding },
    ran && h(CommandOutcome, { ...props, key: ran.id, ran }),
    session.blank && h(Stranded, { key: sessionId }),
  );
}

/**
 * A new conversation's screen has no transcript to show a result in, and no transcript shows one
 * that came after the command had stopped waiting.
 * @param {DockProps & { ran: Ran }} props
 */
function CommandOutcome({ sessionId, session, input, inputActions, ran }) {
  const [last, setLast] = React.useState({ line: `/${ran.name}`, outcome: ran.outcome });
  const [dismissed, setDismissed] = React.useState(false);
  const [isSettled, setSettled] = React.useState(false);
  React.useEffect(() => {
    const leaving = new AbortController();
    async function settle() {
      const url = routeUrl("last-command", { conversation: sessionId });
      const settled = await (await fetch(url, { signal: leaving.signal })).json();
      if (!settled) return;
      setLast(settled);
      setSettled(true);
      if (settled.outcome.text !== ran.outcome.text) setDismissed(false);
    }
    settle().catch(() => {});
    return () => leaving.abort();
  }, []);
  const { line, outcome } = last;
  // DSH empties the box whatever the outcome, and a push's words exist nowhere else.
  React.useEffect(() => {
    const isLost = isSettled && outcome.kind === "error" && ran.name === "ecolink-push";
    if (isLost && !input.draft) inputActions.setDraft(line);
  }, [isSettled]);

  if (dismissed || !(session.blank || outcome.text !== ran.outcome.text)) return null;
  return h(
    "section",
    { className: "ecolink-dock", role: outcome.kind === "error" ? "alert" : "status" },
    h(
      "header",
      null,
      outcome.kind === "error" && h(ui.IconWarningOutlineRegular, { size: 14 }),
      h("span", { className: "ecolink-name ecolink-clipped" }, line),
      h(IconAction, {
        icon: ui.IconCloseOutlineRegular,
        label: t("close"),
        onClick: () => setDismissed(true),
      }),
    ),
    h("div", { className: "ecolink-source", tabIndex: 0 }, outcome.text),
  );
}

/** DSH hides a conversation that has no message yet as soon as the user picks another workspace. */
function Stranded() {
  const items = useReply("stranded", {}, []).reply?.items ?? [];
  const { write, busy, failure } = useWriter();
  if (items.length === 0) return null;
  /** @type {(variant: "primary" | "outline", keep: boolean) => import("react").ReactNode} */
  const button = (variant, keep) =>
    h(
      Action,
      {
        variant,
        disabled: busy,
        onClick: () => write("settleStranded", { snapshots: items.map(({ id }) => id), keep }),
      },
      t(keep ? "stranded.keep" : "stranded.discard"),
    );
  const names = items.map(({ entry }) => nameOf(entry)).join(" · ");
  return h(
    "section",
    { className: "ecolink-dock", role: "status" },
    h(
      "header",
      null,
      h("span", { className: "ecolink-name" }, t("stranded", { count: items.length })),
      button("outline", false),
      button("primary", true),
    ),
    h("div", { className: "ecolink-source" }, names),
    failure && h(Notice, null, failure.message),
  );
}
