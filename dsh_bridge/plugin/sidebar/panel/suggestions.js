// The "Suggestions" view: changes that a model proposed, waiting for the user.

import { Action, dotted, Empty, Loading, Notice, Pager, ReadFailure } from "./controls.js";
import { usePages, useReply, useWriter } from "./hooks.js";
import { dateOf, h, t, ui } from "./host.js";

/** @import { Suggestion } from "./replies.js" */

/** @param {{ readOnly: boolean }} props */
export function Suggestions({ readOnly }) {
  const pages = usePages();
  const asked = { offset: pages.offset };
  const { reply, failure, current } = useReply("suggestions", asked, ["suggestion", "entry"]);
  if (!reply) return failure ? h(ReadFailure, { failure }) : h(Loading);
  if (reply.total === 0) {
    const icon = ui.IconChecklistOutlineRegular;
    return h(Empty, { icon, title: t("suggestions.empty"), hint: t("suggestions.hint") });
  }
  return h(
    "div",
    { className: "ecolink-scroll" },
    h("p", { className: "ecolink-note ecolink-about" }, t("suggestions.hint")),
    h(
      "ul",
      { className: "ecolink-list ecolink-cards" },
      reply.items.map((suggestion) => h(Card, { key: suggestion.id, suggestion, readOnly })),
    ),
    h(Pager, pages.through(reply, current)),
  );
}

/** @param {{ suggestion: Suggestion, readOnly: boolean }} props */
function Card({
  suggestion: { id, key, content, pool, timestamp, replaces, overtaken },
  readOnly,
}) {
  const { write, busy, failure } = useWriter();
  /** @type {(label: "suggestion.now" | "suggestion.proposed", text: string) => import("react").ReactNode} */
  const side = (label, text) =>
    h(
      "div",
      { className: label === "suggestion.now" ? "ecolink-old" : "ecolink-new" },
      h("dt", { className: "ecolink-note" }, t(label)),
      h("dd", { className: "ecolink-source" }, text),
    );
  /** @type {(name: "accept" | "keep" | "reject", variant: "primary" | "outline") => import("react").ReactNode} */
  const button = (name, variant) =>
    h(
      Action,
      {
        variant,
        disabled: readOnly || busy,
        onClick: () => write(name, { id, version: replaces?.version }),
      },
      t(`suggestion.${name}`),
    );
  return h(
    "li",
    { className: "ecolink-card" },
    h(
      "div",
      { className: "ecolink-line" },
      h("span", { className: "ecolink-name ecolink-clipped" }, key ?? t("unnamed")),
      overtaken && h(ui.Tag, { tone: "warning" }, t("suggestion.overtaken")),
    ),
    h(
      "dl",
      null,
      replaces && side("suggestion.now", replaces.content),
      side("suggestion.proposed", content),
    ),
    failure && h(Notice, null, failure.message),
    h(
      "footer",
      null,
      h("p", { className: "ecolink-note" }, dotted(pool, dateOf(timestamp, { time: true }))),
      button("reject", "outline"),
      replaces && button("keep", "outline"),
      button("accept", "primary"),
    ),
  );
}
