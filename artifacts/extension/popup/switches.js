import { byId, element, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { api } from "../shared/messages.js";
import { changeSettings, readSettings } from "../shared/storage.js";
import { attempt } from "./attempt.js";

/** @param {string} conversation the chat in the active tab, if any */
export async function showSwitches(conversation) {
  const settings = await readSettings();
  for (const name of /** @type {const} */ (["recall", "harvest"])) {
    byId(name).checked = settings[name];
    byId(name).onchange = () => changeSettings({ [name]: byId(name).checked });
  }
  byId("pause").hidden = !conversation;
  byId("paused").checked = settings.pausedChats.includes(conversation);
  byId("paused").onchange = () => {
    const others = settings.pausedChats.filter((id) => id !== conversation);
    changeSettings({ pausedChats: byId("paused").checked ? [...others, conversation] : others });
  };
}

/** @param {string} conversation */
export async function showPool(conversation) {
  const path = `/chats/${encodeURIComponent(conversation)}/pool`;
  const [pool, { items }] = await Promise.all([api("GET", path), api("GET", "/pools")]);
  const names = new Set(items.map((/** @type {{name: string}} */ { name }) => name));
  byId("pools").replaceChildren(...[...names].map((value) => element("option", { value })));
  Object.assign(byId("pool-name"), { value: pool.name, placeholder: t("poolUnnamed") });
  byId("pool").hidden = false;
  byId("pool").oninput = () => say("set-pool", t("setPool"));
  byId("pool").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(async () => {
      byId("pool-name").value = (await api("PUT", path, { name: byId("pool-name").value })).name;
      say("set-pool", t("done"));
    });
  };
}
