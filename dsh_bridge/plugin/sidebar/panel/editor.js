// Correcting a fact's name and text.

import { Action, isComposing, Loading, Notice } from "./controls.js";
import { Bound, useWriter } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { call } from "./route-client.js";

/** @import { Page } from "./replies.js" */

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
  const [original] = React.useState(stored);
  const [key, setKey] = React.useState(original.key ?? "");
  const [content, setContent] = React.useState(original.content);
  // Saving names the version that the user has had a chance to see, and is refused if it is stale.
  const [version, setVersion] = React.useState(original.version);
  const { write, busy, failure } = useWriter();
  const overtaken = stored.content !== original.content || stored.key !== original.key;
  const unseen = overtaken && version !== stored.version;

  async function save() {
    // A textarea turns every line end into LF.
    const typed = original.content.includes("\r\n") ? content.replace(/\r?\n/g, "\r\n") : content;
    const change = {
      ref: original.ref,
      version: overtaken ? version : stored.version,
      key,
      content: content === original.content ? content : typed,
    };
    if (!unseen && (await write("change", change))) done();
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
        onChange: (event) => setKey(event.target.value),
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
          setContent(event.target.value),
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
            { variant: "outline", onClick: () => setVersion(stored.version) },
            t("editor.keep"),
          ),
        ),
      ),
    failure && !unseen && h(Notice, null, failure.message),
    h(
      "footer",
      null,
      h("p", { className: "ecolink-note" }, t("editor.hint")),
      h(Action, { variant: "outline", onClick: done }, t("cancel")),
      h(Action, { variant: "primary", type: "submit", disabled: busy || unseen }, t("save")),
    ),
  );
}
