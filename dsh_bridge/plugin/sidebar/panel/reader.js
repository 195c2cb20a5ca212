// A memory's text, a page at a time. The page on show is the page that a click would inject.

import { Choice, dotted, Loading, Pager, ReadFailure } from "./controls.js";
import { useReply } from "./hooks.js";
import { dateOf, h, React, t, ui } from "./host.js";
import { Offers } from "./offers.js";
import { Text } from "./text.js";

/**
 * @import { ReactNode } from "react"
 * @import { Page, Place, ReaderPage, Section } from "./replies.js"
 * @typedef {{ offset?: number, limit?: number, before?: number }} Stop
 */

/**
 * `children` stand above the text, and scroll away to leave it room.
 * @param {{ entry: Page, place: Place, children?: ReactNode }} props
 */
export function Reader({ entry, place, children }) {
  const { ref, version, kind } = entry;
  const id = React.useId();
  const scroller = React.useRef(/** @type {HTMLDivElement | null} */ (null));
  const [first] = React.useState(place.number ?? entry.number);
  // Undefined follows the current text as it changes.
  const [chosen, setChosen] = React.useState(first < entry.number ? first : undefined);
  const number = chosen ?? entry.number;
  const [mode, setMode] = React.useState(kind === "fact" ? "source" : "rendered");
  // Pages differ in length, so the way back is the way that was come. It holds for one text only.
  const [way, setWay] = React.useState({
    number: first,
    stops: /** @type {Stop[]} */ ([{ offset: place.offset, limit: place.limit }]),
  });
  const stops = way.number === number ? way.stops : [{ offset: 0 }];
  const asked = { ref, number, query: place.query, ...stops.at(-1) };
  const { reply: page, failure, current } = useReply("reader", asked, ["snapshot", "entry"]);
  const outline = useReply("outline", { ref }, ["entry"]).reply?.items ?? [];
  const sections = number === entry.number && outline.length > 1 ? outline : [];

  /** @param {Stop[]} next */
  function go(next) {
    setWay({ number, stops: next });
    const pane = /** @type {HTMLDivElement} */ (scroller.current);
    pane.scrollTop = Math.min(pane.scrollTop, pane.firstElementChild?.clientHeight ?? 0);
  }
  /** @param {Section} section */
  const goTo = ({ offset, chars }) => go([{ offset, limit: chars }]);
  /** @param {Range} match */
  function reveal(match) {
    const pane = /** @type {HTMLDivElement} */ (scroller.current);
    const below = match.getBoundingClientRect().bottom - pane.getBoundingClientRect().bottom;
    if (below > 0) pane.scrollTop += below + pane.clientHeight / 2;
  }
  const reached = page && sections.findLast(({ offset }) => offset <= page.offset);

  const toolbar = h(
    "div",
    { className: "ecolink-toolbar" },
    h(Versions, {
      entry,
      number,
      choose: (one) => setChosen(one < entry.number ? one : undefined),
    }),
    sections.length > 0 &&
      h(
        "span",
        { className: "ecolink-outline-menu" },
        h(Choice, {
          name: t("outline"),
          value: "",
          options: sections.map(({ title, level }, at) => ({
            id: String(at),
            label: "\u2003".repeat(level - 1) + title,
          })),
          onChange: (at) => goTo(sections[Number(at)]),
        }),
      ),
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
  );
  const text =
    page &&
    h(
      "div",
      {
        id: `${id}-${mode}-panel`,
        role: "tabpanel",
        "aria-labelledby": `${id}-${mode}`,
        tabIndex: 0,
        className: "ecolink-text",
        "data-testid": "ecolink-text",
      },
      h(Text, { page, isRendered: mode === "rendered", onMatch: reveal }),
    );

  return h(
    React.Fragment,
    null,
    h(
      "div",
      { className: "ecolink-reading" },
      h(
        "div",
        { className: "ecolink-scroll", ref: scroller },
        h("div", null, children),
        toolbar,
        text ?? (!failure && h(Loading)),
        page && h(Sources, { sources: page.sources }),
      ),
      sections.length > 0 && h(Outline, { sections, reached, goTo }),
    ),
    page && h(Pager, turning(page, stops, current ? go : () => {})),
    // That the memory has gone is said by the entry around this.
    failure?.code !== "missing" && h(ReadFailure, { failure }),
    page && h(Offers, { page, kind, text: { ref, version, number }, ready: current }),
  );
}

/** @param {ReaderPage} page @param {Stop[]} stops @param {(stops: Stop[]) => void} go */
function turning({ offset, nextOffset, totalChars }, stops, go) {
  const back = stops.length > 1 ? stops.slice(0, -1) : [{ before: offset }];
  return {
    hidden: offset === 0 && nextOffset === null,
    label: t("range.chars", {
      first: offset + 1,
      last: nextOffset ?? totalChars,
      total: totalChars,
    }),
    restart: offset > 0 ? () => go([{ offset: 0 }]) : undefined,
    previous: offset > 0 ? () => go(back) : undefined,
    next: nextOffset === null ? undefined : () => go([...stops, { offset: nextOffset }]),
  };
}

/** @param {{ entry: Page, number: number, choose: (number: number) => void }} props */
function Versions({ entry, number, choose }) {
  const versions = useReply("versions", { ref: entry.ref }, ["entry"]).reply?.items ?? [];
  /** @param {number} one */
  const nameOf = (one) => t(one === entry.number ? "version.current" : "version", { number: one });
  return h(
    React.Fragment,
    null,
    h(Choice, {
      name: t("versions"),
      value: String(number),
      shown: nameOf(number),
      options: versions.toReversed().map((version) => ({
        id: String(version.number),
        label: dotted(nameOf(version.number), dateOf(version.timestamp, { time: true })),
      })),
      onChange: (one) => choose(Number(one)),
    }),
    number < entry.number && h(ui.Tag, { tone: "warning" }, t("version.older")),
  );
}

/** @param {{ sections: Section[], reached?: Section, goTo: (section: Section) => void }} props */
function Outline({ sections, reached, goTo }) {
  const here = React.useRef(/** @type {HTMLButtonElement | null} */ (null));
  React.useEffect(() => {
    here.current?.scrollIntoView({ block: "nearest" });
  }, [reached?.offset]);
  return h(
    "nav",
    { className: "ecolink-outline", "aria-label": t("outline") },
    sections.map((section) =>
      h(
        "button",
        {
          key: section.offset,
          type: "button",
          ref: section === reached ? here : undefined,
          title: section.title,
          className: "ecolink-clipped",
          style: { "--ecolink-level": section.level },
          "aria-current": section === reached,
          onClick: () => goTo(section),
        },
        section.title,
      ),
    ),
  );
}

/** @param {{ sources: ReaderPage["sources"] }} props */
function Sources({ sources }) {
  if (sources.length === 0) return null;
  return h(
    "ol",
    { className: "ecolink-sources", "aria-label": t("sources") },
    sources.map(({ index, title, url }) =>
      h(
        "li",
        { key: index, value: index },
        h("a", { href: url, target: "_blank", rel: "noreferrer" }, title || url),
      ),
    ),
  );
}
