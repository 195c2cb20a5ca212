// Editing and saving one draft. Nothing here clears the text: only success closes the editor.

import { byId, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { api, problemOf } from "../shared/messages.js";
import { dropDraft, keepDraft } from "../shared/storage.js";
import { ExactText } from "./exact-text.js";
import { showScreen } from "./screens.js";

const SOURCES = {
  stream: "sourceStream",
  history: "sourceHistory",
  picked: "sourcePicked",
  page: "sourcePage",
};
const NAME_TAKEN = ["name_in_use", "stale_version"];

/** @param {Draft} draft @param {boolean} isKept @param {(saved: Row) => void} onSaved */
export function showForm(draft, isKept, onSaved) {
  const text = new ExactText(draft.content);
  const wasEdited = draft.isEdited;
  byId("name").value = draft.name;
  byId("content").value = text.shown;
  showDraft(draft, isKept);
  showScreen("form");
  byId("name").select();
  byId("name").focus();

  byId("form").oninput = () => {
    text.edit(byId("content").value);
    draft.name = byId("name").value;
    draft.content = text.toString();
    draft.isEdited = wasEdited || draft.content !== text.source;
    draft.requestId = crypto.randomUUID();
    showDraft(draft, true);
    keepDraft(draft).catch((error) => say("problem", problemOf(error).message));
  };

  /** @param {string} [expectedVersion] of the artifact that the user has agreed to replace */
  async function save(expectedVersion) {
    const { name, content, requestId, conversation } = draft;
    showDraft(draft, true);
    setBusy(true);
    try {
      await keepDraft(draft);
      const request = { name, content, requestId, conversation, expectedVersion };
      const saved = await api("POST", "/artifacts", request);
      await dropDraft(draft.id);
      onSaved(saved);
    } catch (error) {
      await explain(problemOf(error), save).catch((next) => showFailure(problemOf(next)));
    } finally {
      setBusy(false);
    }
  }

  byId("form").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    save();
  };
}

/** @param {Draft} draft @param {boolean} isKept */
function showDraft({ content, source, isEdited }, isKept) {
  byId("source").textContent = t(SOURCES[source]) + (isEdited ? ` · ${t("edited")}` : "");
  byId("source").className = ["picked", "page"].includes(source) ? "unsure" : "";
  byId("size").textContent = t("bytes", new Blob([content]).size);
  byId("kept").hidden = byId("discard").hidden = !isKept;
  byId("problem").hidden = byId("conflict").hidden = byId("replace").hidden = true;
  byId("save").hidden = false;
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  byId("name").readOnly = byId("content").readOnly = isBusy;
  for (const id of ["save", "pick", "discard"]) byId(id).disabled = isBusy;
}

/** @param {Problem & Record<string, any>} problem @param {(version: string) => void} replace */
async function explain(problem, replace) {
  if (!NAME_TAKEN.includes(problem.code)) return showFailure(problem);
  const existing = await api("GET", `/entries/${problem.ref}/content`);
  say("conflict-question", t("nameInUse", existing.key, existing.totalChars));
  say("conflict-text", existing.content + (existing.nextOffset === null ? "" : "…"));
  byId("conflict").hidden = byId("replace").hidden = false;
  byId("save").hidden = true;
  // It stands where "Save" did, and a double click is no answer to the question.
  byId("replace").onclick = (/** @type {MouseEvent} */ click) =>
    click.detail < 2 && replace(existing.version);
}

/** @param {Problem} problem */
function showFailure({ message }) {
  say("problem", t("notSaved", message));
}
