import { attempt, byId, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import {
  chosenProject,
  fillProjects,
  listProjects,
  offerNewProject,
  projectOf,
} from "../shared/projects.js";
import {
  changeNewChat,
  changeSettings,
  pauseChat,
  readNewChat,
  readSettings,
} from "../shared/storage.js";

/** @param {OpenChat | null} chat */
export async function showSwitches(chat) {
  const settings = await readSettings();
  for (const name of /** @type {const} */ (["recall", "harvest"])) {
    byId(name).checked = settings[name];
    byId(name).onchange = () => changeSettings({ [name]: byId(name).checked });
  }
  if (!chat) return;
  const { tabId, conversation } = chat;
  byId("paused").checked = conversation
    ? settings.pausedChats.includes(conversation)
    : (await readNewChat(tabId)).isPaused;
  byId("paused").onchange = () => {
    const isPaused = byId("paused").checked;
    return conversation
      ? pauseChat(conversation, isPaused)
      : changeNewChat(tabId, (newChat) => ({ ...newChat, isPaused }));
  };
  byId("pause").hidden = false;
}

/** @param {OpenChat} chat */
export async function showProject(chat) {
  const { tabId, conversation } = chat;
  const [select, name] = [byId("project"), byId("project-name")];
  const projects = await listProjects();
  const filed = conversation ? await projectOf(conversation) : (await readNewChat(tabId)).project;
  fillProjects(select, projects, filed ?? null);
  // A project is made for a chat that exists.
  if (conversation) offerNewProject(select, name);
  byId("filing").hidden = false;

  function file() {
    const id = chosenProject(select, name);
    const project = projects.find((it) => it.id === id) ?? (id ? { id, name: id } : null);
    say("filed");
    return attempt(async () => {
      await askWorker("fileChat", { ...chat, project }).finally(() => showProject(chat));
      say("filed", t(project ? "filed" : "unfiled"));
    });
  }
  select.onchange = () => name.hidden && file();
  byId("filing").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    file();
  };
}
