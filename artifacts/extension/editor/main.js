// The editor, either framed in a chat for one of its answers, or in a tab of its own for a draft.

import { digest } from "../shared/digest.js";
import { byId, say, showOnly } from "../shared/dom.js";
import { t, translatePage } from "../shared/i18n.js";
import { askTab, problemOf } from "../shared/messages.js";
import { dropDraft, readDraft } from "../shared/storage.js";
import { showForm } from "./form.js";
import { showPicker } from "./picker.js";

/** @typedef {ShownAnswer & {pageCopy: string}} Shown */

const options = new URLSearchParams(location.search);
document.documentElement.dataset.theme = options.get("theme") ?? "";
translatePage();
if (window.top === window) editDraft(options.get("draft") ?? "");
else editAnswer();

/** @param {string} id */
async function editDraft(id) {
  /** @param {string} text */
  function finish(text) {
    say("done-text", text);
    showOnly("done");
  }
  byId("close").onclick = () => window.close();
  byId("pick").hidden = true;
  const draft = await readDraft(id);
  if (!draft) return finish(t("draftGone"));
  byId("discard").onclick = () => dropDraft(id).then(() => finish(t("draftGone")));
  showForm(draft, true, (saved) => finish(t("savedAs", saved.key ?? "")));
}

async function editAnswer() {
  const tabId = (await chrome.tabs.getCurrent())?.id ?? chrome.tabs.TAB_ID_NONE;
  /** Asked anew each time, since the answer may still be growing. @returns {Promise<Shown>} */
  const shownAnswer = () => askTab(tabId, "shownAnswer");
  const first = await shownAnswer();
  if (!first) return;

  /** @param {string} [notice] */
  const close = (notice) => askTab(tabId, "closeEditor", { notice });

  /** @param {Draft} draft @param {boolean} isKept */
  function open(draft, isKept) {
    byId("discard").onclick = () => dropDraft(draft.id).then(() => lookUp(false));
    // The page could read a notice, so this one does not name the artifact.
    showForm(draft, isKept, () => close(t("saved")));
  }

  /** @param {Draft["source"]} source @param {Pick<Answer, "name" | "text" | "sources">} answer */
  async function edit(source, { name, text, sources }) {
    const shown = await shownAnswer();
    const { conversation } = shown;
    const content = text ?? "";
    // If the row has a draft of another text, this text gets its own, and neither is lost.
    const rowDraft = await draftOf(shown);
    const id =
      rowDraft && rowDraft.content !== content
        ? await digest(`${conversation}\n${content}`)
        : (rowDraft?.id ?? (await draftId(shown)));
    const kept = await readDraft(id);
    const requestId = crypto.randomUUID();
    open(kept ?? { id, conversation, name, content, source, sources, requestId }, Boolean(kept));
  }

  /** @param {boolean} wantsAll whether to list the answers even if one matches */
  async function lookUp(wantsAll) {
    showOnly("looking");
    byId("back").hidden = !wantsAll;
    byId("retry").onclick = () => lookUp(wantsAll);
    /** @type {Lookup} */
    const lookup = await askTab(tabId, "findSource", { wantsAll }).catch((error) => ({
      answers: [],
      problem: problemOf(error),
    }));
    if (lookup.match && !wantsAll) await edit(lookup.source, lookup.match);
    else showPicker(lookup, (answer) => edit("picked", answer));
  }

  byId("close").onclick = () => close();
  addEventListener(
    "keydown",
    ({ key, isComposing }) => key === "Escape" && !isComposing && close(),
  );
  byId("pick").onclick = () => lookUp(true);
  byId("back").onclick = () => showOnly("form");
  byId("use-page").onclick = async () =>
    edit("page", { name: "", text: (await shownAnswer()).pageCopy.trim(), sources: [] });

  const kept = await draftOf(first);
  if (kept) open(kept, true);
  else await lookUp(false);
}

/** Answers can look alike, so the row's id counts too. @param {ShownAnswer} shown */
function draftId({ conversation, pageMessageId, pageText }) {
  return digest(`${conversation} ${pageMessageId ?? ""}\n${pageText}`);
}

/** A new answer's row has no id until a reload. @param {ShownAnswer} shown */
async function draftOf(shown) {
  return (
    (await readDraft(await draftId(shown))) ??
    readDraft(await draftId({ ...shown, pageMessageId: undefined }))
  );
}
