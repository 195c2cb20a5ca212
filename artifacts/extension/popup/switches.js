import { byId, element, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { api, askTab } from "../shared/messages.js";
import { changeSettings, pauseChat, readSettings } from "../shared/storage.js";
import { attempt } from "./attempt.js";

/** @param {string} conversation "" for a new chat @param {number} [chatTab] */
export async function showSwitches(conversation, chatTab = chrome.tabs.TAB_ID_NONE) {
  const settings = await readSettings();
  for (const name of /** @type {const} */ (["recall", "harvest"])) {
    byId(name).checked = settings[name];
    byId(name).onchange = () => changeSettings({ [name]: byId(name).checked });
  }
  // A tab that is older than the extension does not answer, and has nothing to pause.
  const isPaused = conversation
    ? settings.pausedChats.includes(conversation)
    : await askTab(chatTab, "isNewChatPaused").catch(() => null);
  byId("pause").hidden = isPaused === null;
  byId("paused").checked = isPaused;
  byId("paused").onchange = () => {
    const paused = byId("paused").checked;
    return conversation
      ? pauseChat(conversation, paused)
      : askTab(chatTab, "pauseNewChat", { paused });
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
