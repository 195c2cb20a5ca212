// A memory's text, a page at a time. The page on show is the page that a click would inject.

import { Choice, dotted, Loading, Pager, ReadFailure } from "./controls.js";
import { useReply } from "./hooks.js";
import { dateOf, h, React, t, ui } from "./host.js";
import { Markdown, openFence } from "./markdown.js";
import { Offers } from "./offers.js";

/** @import { Page, Place } from "./replies.js" */

// The most that the service sends at once.
const PAGE_CHARS = 4000;
// How far back "previous" goes from a page that was opened directly.
const STEP_BACK = 2000;

/** @param {{ entry: Page, place: Place }} props */
export function Reader({ entry, place }) {
  const id = React.useId();
  const [first] = React.useState(place.number ?? entry.number);
  // Undefined follows the current text as it changes.
  const [chosen, setChosen] = React.useState(first < entry.number ? first : undefined);
  const number = chosen ?? entry.number;
  const start = number === first ? (place.offset ?? 0) : 0;
  // Facts are plain text, and a page from the middle may begin inside a block of code.
  const [mode, setMode] = React.useState(entry.kind === "fact" || start ? "source" : "rendered");
  const versions = useReply("versions", { ref: entry.ref }, ["entry"]).reply?.items ?? [];
  /** @param {number} one */
  const nameOf = (one) => t(one === entry.number ? "version.current" : "version", { number: one });

  return h(
    React.Fragment,
    null,
    h(
      "div",
      { className: "ecolink-toolbar" },
      h(Choice, {
        name: t("versions"),
        value: String(number),
        shown: nameOf(number),
        options: versions.toReversed().map((version) => ({
          id: String(version.number),
          label: dotted(nameOf(version.number), dateOf(version.timestamp, { time: true })),
        })),
        onChange: (one) => setChosen(Number(one) < entry.number ? Number(one) : undefined),
      }),
      number < entry.number && h(ui.Tag, { tone: "warning" }, t("version.older")),
      h("span", { className: "ecolink-spacer" }),
      h(ui.SegmentedControl, {
        id,
        className: "ecolink-modes",
        label: t("mode"),
        value: mode,
        options: [
          { value: "rendered", label: t("mode.rendered") },
          { value: "source", label: t("mode.source") },
        ],
        onChange: setMode,
      }),
    ),
    // Pages are asked for by their text's number, so two versions never mix.
    h(Pages, { key: number, entry, number, start, mode, id: `${id}-${mode}` }),
  );
}

/** @param {{ entry: Page, number: number, start: number, mode: string, id: string }} props */
function Pages({ entry: { ref, version, kind }, number, start, mode, id }) {
  // Pages differ in length, so the way back is the way that was come.
  const [trail, setTrail] = React.useState([{ offset: start, fence: "" }]);
  const { offset } = trail[trail.length - 1];
  const quote = useReply("quote", { ref, version, number, offset, limit: PAGE_CHARS }, [
    "snapshot",
  ]);
  const range = quote.reply?.page ?? { offset, limit: PAGE_CHARS };
  const wanted = { ref, number, offset: range.offset, limit: range.limit };
  const text = useReply("page", quote.reply || quote.failure ? wanted : undefined, []);
  const page = text.reply;
  // A stale version is mended by the reply that is already on its way to `Entry`.
  const failure = [text.failure, quote.failure].find((one) => one && one.code !== "stale_version");
  const notice = failure && h(ReadFailure, { failure });
  if (!page) return notice ?? h(Loading);

  const arrived = page.offset === offset;
  const { nextOffset, totalChars } = page;
  const fence = trail.find((step) => step.offset === page.offset)?.fence ?? "";
  function previous() {
    const before = Math.max(0, offset - STEP_BACK);
    setTrail(trail.length > 1 ? trail.slice(0, -1) : [{ offset: before, fence: "" }]);
  }
  /** @param {number} at */
  const goOn = (at) => setTrail([...trail, { offset: at, fence: openFence(fence + page.content) }]);

  return h(
    React.Fragment,
    null,
    h(
      "div",
      {
        key: page.offset,
        id: `${id}-panel`,
        role: "tabpanel",
        "aria-labelledby": id,
        tabIndex: 0,
        className: "ecolink-text ecolink-scroll",
        "data-testid": "ecolink-text",
      },
      mode === "source"
        ? h("div", { className: "ecolink-source" }, page.content)
        : h(Markdown, { text: fence + page.content }),
    ),
    (page.offset > 0 || nextOffset !== null) &&
      h(Pager, {
        label: t("range.chars", {
          first: page.offset + 1,
          last: nextOffset ?? totalChars,
          total: totalChars,
        }),
        restart: offset > 0 ? () => setTrail([{ offset: 0, fence: "" }]) : undefined,
        previous: offset > 0 ? previous : undefined,
        next: arrived && nextOffset !== null ? () => goOn(nextOffset) : undefined,
      }),
    notice,
    quote.reply &&
      h(Offers, {
        quote: quote.reply,
        kind,
        text: { ref, version, number },
        ready: arrived && quote.current,
      }),
  );
}
