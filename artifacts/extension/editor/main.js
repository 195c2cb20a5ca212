// The editor, either framed in a chat for one of its answers, or in a tab of its own for a draft.

import { digest } from "../shared/digest.js";
import { byId, say } from "../shared/dom.js";
import { t, translatePage } from "../shared/i18n.js";
import { askTab, problemOf } from "../shared/messages.js";
import { dropDraft, readDraft } from "../shared/storage.js";
import { showForm } from "./form.js";
import { showPicker } from "./picker.js";
import { showScreen } from "./screens.js";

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
    showScreen("done");
  }
  byId("close").onclick = () => window.close();
  byId("pick").hidden = true;
  byId("discard").onclick = () => dropDraft(id).then(() => finish(t("draftGone")));
  const draft = await readDraft(id);
  if (draft) showForm(draft, true, (saved) => finish(t("savedAs", saved.key ?? "")));
  else finish(t("draftGone"));
}

async function editAnswer() {
  const tabId = (await chrome.tabs.getCurrent())?.id ?? chrome.tabs.TAB_ID_NONE;
  /** @type {ShownAnswer & {pageCopy: string} | null} */
  const shown = await askTab(tabId, "shownAnswer");
  if (!shown) return;
  const { conversation, pageText, pageMessageId, pageCopy } = shown;
  // Answers can look alike, so the row's id counts too. A new answer's row has none until a reload.
  /** @param {number | string} row */
  const draftId = (row) => digest(`${conversation} ${row}\n${pageText}`);
  const ownId = await draftId(pageMessageId ?? "");
  const kept = (await readDraft(ownId)) ?? (await readDraft(await draftId("")));
  const id = kept?.id ?? ownId;

  /** @param {string} [notice] */
  const close = (notice) => askTab(tabId, "closeEditor", { notice });
  // The page could read a notice, so this one does not name the artifact.
  const closeAsSaved = () => close(t("saved"));

  /** @param {Draft["source"]} source @param {string} name @param {string} content */
  function edit(source, name, content) {
    const draft = { id, conversation, name, content, source, requestId: crypto.randomUUID() };
    showForm(draft, false, closeAsSaved);
  }

  /** @param {boolean} wantsAll whether to list the answers even if one matches */
  async function lookUp(wantsAll) {
    showScreen("looking");
    byId("back").hidden = !wantsAll;
    byId("retry").onclick = () => lookUp(wantsAll);
    /** @type {Lookup} */
    const lookup = await askTab(tabId, "findSource", { wantsAll }).catch((error) => ({
      answers: [],
      problem: problemOf(error),
    }));
    if (lookup.match && !wantsAll) edit(lookup.source, lookup.match.name, lookup.match.text ?? "");
    else showPicker(lookup, (answer) => edit("picked", answer.name, answer.text ?? ""));
  }

  byId("close").onclick = () => close();
  addEventListener(
    "keydown",
    ({ key, isComposing }) => key === "Escape" && !isComposing && close(),
  );
  byId("pick").onclick = () => lookUp(true);
  byId("back").onclick = () => showScreen("form");
  byId("use-page").onclick = () => edit("page", "", pageCopy.trim());
  byId("discard").onclick = () => dropDraft(id).then(() => lookUp(false));

  if (kept) showForm(kept, true, closeAsSaved);
  else await lookUp(false);
}
