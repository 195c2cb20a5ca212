// Editing and saving one draft. Nothing here clears the text: only success closes the editor.

import { byId, say, showOnly } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { api, problemOf } from "../shared/messages.js";
import {
  chosenProject,
  fillProjects,
  listProjects,
  offerNewProject,
  projectOf,
} from "../shared/projects.js";
import { dropDraft, keepDraft } from "../shared/storage.js";

const SOURCES = {
  stream: "sourceStream",
  history: "sourceHistory",
  picked: "sourcePicked",
  page: "sourcePage",
};
const NAME_TAKEN = ["name_in_use", "stale_version"];

/** @typedef {{expectedVersion?: string, separate?: boolean}} Consent */

/** @param {Draft} draft @param {boolean} isKept @param {(saved: Row) => void} onSaved */
export function showForm(draft, isKept, onSaved) {
  // A textarea turns every line end into LF. Ecolink puts the source's own back as it saves.
  byId("content").value = draft.content;
  const unedited = byId("content").value;
  byId("content").value = draft.typed ?? unedited;
  byId("name").value = draft.name;
  byId("private").checked = Boolean(draft.isPrivate);
  showDraft(draft, isKept);
  showOnly("form");
  byId("name").select();
  byId("name").focus();
  showProjects(draft).catch(() => {});

  byId("form").oninput = (/** @type {Event} */ { target }) => {
    draft.name = byId("name").value;
    draft.typed = byId("content").value === unedited ? undefined : byId("content").value;
    draft.isPrivate = byId("private").checked;
    if (target === byId("project") || target === byId("project-name")) {
      draft.project = chosenProject(byId("project"), byId("project-name"));
    }
    draft.requestId = crypto.randomUUID();
    showDraft(draft, true);
    keepDraft(draft).catch((error) => say("problem", problemOf(error).message));
  };

  /** @param {Consent} [consent] the user's answer to a name that is in use */
  async function save(consent) {
    showDraft(draft, true);
    setBusy(true);
    try {
      await keepDraft(draft);
      const saved = await api("POST", "/artifacts", { ...(await requestFor(draft)), ...consent });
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

/** @param {Draft} draft */
async function requestFor(draft) {
  const { name, content, typed, sources, requestId, conversation, project, isPrivate } = draft;
  return {
    name,
    ...(typed === undefined ? { content } : { content: typed, editedFrom: content }),
    sources,
    requestId,
    conversation,
    pool: project ?? (await projectOf(conversation))?.id,
    private: isPrivate || undefined,
  };
}

/** @param {Draft} draft */
async function showProjects({ conversation, project }) {
  byId("project").disabled = true;
  const [projects, chats] = await Promise.all([listProjects(), projectOf(conversation)]);
  const own = project ? { id: project, name: project } : null;
  fillProjects(byId("project"), projects, project === undefined ? chats : own);
  offerNewProject(byId("project"), byId("project-name"));
  byId("project").disabled = false;
}

/** @param {Draft} draft @param {boolean} isKept */
function showDraft({ content, typed, source, sources }, isKept) {
  const notes = [
    t(SOURCES[source]),
    typed !== undefined && t("edited"),
    sources?.length && t("citedPages", sources.length),
  ];
  byId("source").textContent = notes.filter(Boolean).join(" · ");
  byId("source").className = ["picked", "page"].includes(source) ? "unsure" : "";
  byId("size").textContent = t("bytes", new Blob([typed ?? content]).size);
  byId("kept").hidden = byId("discard").hidden = !isKept;
  for (const id of ["problem", "conflict", "replace", "separate"]) byId(id).hidden = true;
  byId("save").hidden = false;
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  byId("name").readOnly = byId("content").readOnly = isBusy;
  for (const id of ["save", "pick", "discard"]) byId(id).disabled = isBusy;
}

/** @param {Problem & Record<string, any>} problem @param {(consent: Consent) => void} save */
async function explain(problem, save) {
  if (!NAME_TAKEN.includes(problem.code)) return showFailure(problem);
  const existing = await api("GET", `/entries/${problem.ref}/content`);
  const question = problem.elsewhere
    ? t("nameElsewhere", existing.key, existing.pool)
    : t("nameInUse", existing.key, existing.totalChars);
  say("conflict-question", question);
  say("conflict-text", existing.content + (existing.nextOffset === null ? "" : "…"));
  byId("conflict").hidden = byId("replace").hidden = false;
  byId("separate").hidden = !problem.elsewhere;
  byId("save").hidden = true;
  // It stands where "Save" did, and a double click is no answer to the question.
  byId("replace").onclick = (/** @type {MouseEvent} */ click) =>
    click.detail < 2 && save({ expectedVersion: existing.version });
  byId("separate").onclick = () => save({ separate: true });
}

/** @param {Problem} problem */
function showFailure({ message }) {
  say("problem", t("notSaved", message));
}
