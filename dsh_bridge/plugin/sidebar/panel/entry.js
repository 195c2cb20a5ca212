// One memory: what it is, its classification, and the ways to correct or trash it.

import { Action, IconAction, isComposing, Loading, Notice, ReadFailure } from "./controls.js";
import { drafts, Editor } from "./editor.js";
import { useReply, useWriter } from "./hooks.js";
import { h, React, t, ui } from "./host.js";
import { EntryReach } from "./reach.js";
import { Reader } from "./reader.js";
import { factsAbout, Traits } from "./rows.js";

/** @import { Page, Place } from "./replies.js" */

/** @param {{ place: Place, readOnly: boolean, close: () => void }} props */
export function Entry({ place, readOnly, close }) {
  const [editing, setEditing] = React.useState(drafts.has(place.ref));
  const [trashing, setTrashing] = React.useState(false);
  const root = React.useRef(/** @type {HTMLElement | null} */ (null));
  const { reply, failure } = useReply("read", { ref: place.ref, limit: 1 }, ["entry", "pool"]);
  const gone = failure?.code === "missing";
  // A correction in progress stays, so that the user's words are not lost with the memory.
  const entry = gone && !editing ? undefined : reply;
  const title = reply ? (reply.key ?? t("unnamed")) : "";
  const about = entry && h("p", { className: "ecolink-note ecolink-about" }, factsAbout(entry));
  React.useEffect(() => {
    if (!editing) root.current?.focus();
  }, [editing]);

  /** @param {import("react").KeyboardEvent<HTMLElement>} event */
  function closeOnEscape(event) {
    // React passes up the keys of menus and dialogs too, which are drawn elsewhere in the page.
    const own = event.currentTarget.contains(/** @type {Node} */ (event.target));
    if (event.key !== "Escape" || !own || editing || event.defaultPrevented) return;
    if (isComposing(event)) return;
    event.preventDefault();
    event.stopPropagation();
    close();
  }

  return h(
    "section",
    {
      ref: root,
      className: "ecolink-column ecolink-entry",
      "aria-label": title,
      tabIndex: -1,
      onKeyDown: closeOnEscape,
    },
    h(
      "header",
      null,
      h(IconAction, { icon: ui.IconChevronLeftOutlineRegular, label: t("back"), onClick: close }),
      h("h2", { className: "ecolink-clipped", title }, title),
      entry && h(Traits, { row: entry }),
      h("span", { className: "ecolink-spacer" }),
      entry?.kind === "fact" &&
        h(IconAction, {
          icon: ui.IconEditOutlineRegular,
          label: t("correct"),
          disabled: readOnly || editing,
          onClick: () => setEditing(true),
        }),
      entry &&
        h(IconAction, {
          icon: ui.IconTrashOutlineRegular,
          label: t("trash"),
          disabled: readOnly || editing,
          onClick: () => setTrashing(true),
        }),
    ),
    entry &&
      trashing &&
      h(TrashDialog, { entry, trashed: close, dismiss: () => setTrashing(false) }),
    gone ? h(Notice, null, t("gone")) : h(ReadFailure, { failure }),
    !entry && !failure && h(Loading),
    editing && about,
    entry && editing && h(Editor, { entry, done: () => setEditing(false) }),
    entry && !editing && h(Reader, { entry, place }, about, h(EntryReach, { entry, readOnly })),
  );
}

/** @param {{ entry: Page, trashed: () => void, dismiss: () => void }} props */
function TrashDialog({ entry, trashed, dismiss }) {
  // The version that the user saw when asked, not one that arrived behind the dialog.
  const [{ ref, version }] = React.useState(entry);
  const { write, busy, failure } = useWriter();
  async function confirm() {
    if (await write("trash", { ref, version })) trashed();
  }
  const footer = h(
    React.Fragment,
    null,
    h(ui.Button, { variant: "outline", onClick: dismiss }, t("cancel")),
    h(Action, { size: "md", variant: "primary", disabled: busy, onClick: confirm }, t("trash")),
  );
  return h(
    ui.Modal,
    {
      open: true,
      title: t("trash.title"),
      description: t("trash.hint"),
      closeLabel: t("close"),
      footer,
      onClose: dismiss,
    },
    failure && h(Notice, null, failure.message),
  );
}
