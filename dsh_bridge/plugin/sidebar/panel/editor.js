// Correcting a fact's name and text.

import { Action, isComposing, Loading, Notice } from "./controls.js";
import { Bound, useWriter } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { call } from "./route-client.js";

/**
 * @import { Page } from "./replies.js"
 * @typedef {object} Draft
 * @property {Page} original
 * @property {string} key
 * @property {string} content
 * @property {string} version The one that the user has had a chance to see.
 */

/**
 * By ref, what has been typed and neither saved nor cancelled. It outlives its editor, which goes
 * with Back, another conversation or another language.
 * @type {Map<string, Draft>}
 */
export const drafts = new Map();

/** @param {{ entry: Page, done: () => void }} props */
export function Editor({ entry, done }) {
  const stored = useWholeText(entry);
  if (stored.entry) return h(Form, { stored: stored.entry, done });
  return stored.failure ? h(Notice, null, stored.failure.message) : h(Loading);
}

/**
 * The entry with all of its pages as `content`.
 * @param {Page} entry
 */
function useWholeText(entry) {
  const { conversation } = React.useContext(Bound);
  const [whole, setWhole] = React.useState(/** @type {{ entry?: Page, failure?: Error }} */ ({}));
  React.useEffect(() => {
    const leaving = new AbortController();
    async function read() {
      let content = "";
      for (let offset = /** @type {number | null} */ (0); offset !== null; ) {
        const asked = { ref: entry.ref, number: entry.number, offset, limit: entry.chars };
        /** @type {Page} */
        const page = await call(conversation, "page", asked, leaving.signal);
        content += page.content;
        offset = page.nextOffset;
      }
      setWhole({ entry: { ...entry, content } });
    }
    read().catch((failure) => leaving.signal.aborted || setWhole((old) => ({ ...old, failure })));
    return () => leaving.abort();
  }, [entry.version]);
  return whole;
}

/** @param {{ stored: Page, done: () => void }} props */
function Form({ stored, done }) {
  const { ref } = stored;
  const [draft, setDraft] = React.useState(
    drafts.get(ref) ?? {
      original: stored,
      key: stored.key ?? "",
      content: stored.content,
      version: stored.version,
    },
  );
  const { original, key, content, version } = draft;
  const { write, busy, failure } = useWriter();
  const overtaken = stored.content !== original.content || stored.key !== original.key;
  const unseen = overtaken && version !== stored.version;

  /** @param {Partial<Draft>} change */
  function revise(change) {
    drafts.set(ref, { ...draft, ...change });
    setDraft({ ...draft, ...change });
  }
  function finish() {
    drafts.delete(ref);
    done();
  }
  async function save() {
    const change = { ref, version: overtaken ? version : stored.version, key, content };
    if (!unseen && (await write("change", { ...change, keepLineEnds: true }))) finish();
  }

  return h(
    "form",
    {
      className: "ecolink-editor ecolink-scroll",
      onSubmit(/** @type {import("react").FormEvent} */ event) {
        event.preventDefault();
        save();
      },
      onKeyDown(/** @type {import("react").KeyboardEvent} */ event) {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) {
          event.preventDefault();
          save();
        }
      },
    },
    h(
      "label",
      null,
      t("editor.name"),
      h(ui.Input, {
        value: key,
        placeholder: t("editor.optional"),
        onChange: (event) => revise({ key: event.target.value }),
      }),
    ),
    h(
      "label",
      null,
      t("editor.text"),
      h("textarea", {
        value: content,
        rows: 8,
        autoFocus: true,
        "aria-label": t("editor.text"),
        onChange: (/** @type {import("react").ChangeEvent<HTMLTextAreaElement>} */ event) =>
          revise({ content: event.target.value }),
      }),
    ),
    unseen &&
      h(
        "div",
        { className: "ecolink-card", role: "alert" },
        h("p", { className: "ecolink-note" }, t("editor.overtaken")),
        stored.key && h("span", { className: "ecolink-name" }, stored.key),
        h("div", { className: "ecolink-source" }, stored.content),
        h(
          "footer",
          null,
          h(
            Action,
            { variant: "outline", onClick: () => revise({ version: stored.version }) },
            t("editor.keep"),
          ),
        ),
      ),
    failure && !unseen && h(Notice, null, failure.message),
    h(
      "footer",
      null,
      h("p", { className: "ecolink-note" }, t("editor.hint")),
      h(Action, { variant: "outline", onClick: finish }, t("cancel")),
      h(Action, { variant: "primary", type: "submit", disabled: busy || unseen }, t("save")),
    ),
  );
}
