// The strip: what will go with the message that the user is typing, and what else they may add.
// Offers stay in this frame. Its tab learns only what is to be sent.

import { attempt, byId, say } from "../shared/dom.js";
import { t, translatePage } from "../shared/i18n.js";
import { askWorker } from "../shared/messages.js";
import { listProjects, projectOf } from "../shared/projects.js";
import { newChatKey, readNewChat } from "../shared/storage.js";
import { drawLine, keyOf, moveFocus } from "./line.js";
import { isInPlainSight, watchSight } from "./sight.js";

/** @import { Filing } from "./line.js" */

/** The stored things that decide whether anything may be sent. */
const SWITCHES = ["link", "recall", "harvest", "pausedChats"];

const tabId = (await chrome.tabs.getCurrent())?.id ?? chrome.tabs.TAB_ID_NONE;
const tab = chrome.tabs.connect(tabId, { name: location.hash.slice(1), frameId: 0 });

/** @type {Typing} */
let typing;
let chosen = nothingChosen();
/** @type {Preview | null} */
let shown = null;
/** Read after the first preview, which must not wait for it. @type {Filing | undefined} */
let filing;
/** @type {Promise<Filing> | undefined} */
let filingAsked;
let isAsking = false;
let isOutdated = false;

function nothingChosen() {
  return {
    /** @type {Map<string, Recallable>} */
    picks: new Map(),
    /** @type {Map<string, Recallable>} */
    removals: new Map(),
    /** @type {string | undefined} */
    project: undefined,
    shownFor: { words: "", conversation: "" },
  };
}

/** One question at a time, and only the answer to the latest is shown. */
async function refresh() {
  isOutdated = true;
  if (isAsking) return;
  isAsking = true;
  while (isOutdated) {
    isOutdated = false;
    const recalled = await preview();
    if (!isOutdated) show(recalled);
  }
  isAsking = false;
  if (shown && !filingAsked) await showFiling();
}

async function showFiling() {
  const asked = readFiling();
  filingAsked = asked;
  const answer = await asked;
  if (asked !== filingAsked) return;
  filing = answer;
  draw();
}

function forgetFiling() {
  filing = filingAsked = undefined;
}

function draw() {
  drawLine(shown, filing, { add: inPlainSight(add), remove, file, accept: inPlainSight(file) });
}

/** @template Choice @param {(choice: Choice) => unknown} action */
function inPlainSight(action) {
  return (/** @type {Choice} */ choice) => {
    say("problem", isInPlainSight() ? "" : t("stripCovered"));
    return isInPlainSight() && action(choice);
  };
}

/** @returns {Promise<Filing>} */
async function readFiling() {
  const { conversation } = typing;
  const [listed, filed] = await Promise.all([
    listProjects(),
    conversation ? projectOf(conversation) : readNewChat(tabId).then(({ project }) => project),
  ]).catch(() => []);
  return { listed: listed ?? [], filed };
}

/** @returns {Promise<Preview | null>} */
async function preview() {
  const { words: prompt, conversation, parentMessageId, isNew } = typing;
  if (!prompt) return null;
  const message = { prompt, conversation, parentMessageId, isNew, project: chosen.project };
  const choices = { include: picksIn(chosen.picks), exclude: picksIn(chosen.removals) };
  return askWorker("preview", { ...message, ...choices }).catch(() => null);
}

/** @param {Preview | null} recalled */
function show(recalled) {
  // A pick that the strip does not show as going must never go.
  const going = (recalled?.items ?? []).filter((row) => chosen.picks.has(keyOf(row)));
  chosen.picks = new Map(going.map((row) => [keyOf(row), row]));
  chosen.shownFor = typing;
  const offers = [...chosen.removals.values(), ...(recalled?.offers ?? [])];
  if (!recalled) unfold(false);
  shown = recalled && { ...recalled, offers };
  draw();
  if (!recalled) return tellTab();
  const { id, prompt, block, items, leftOut, originalActive } = recalled;
  tellTab({ id, prompt, block, items, leftOut, originalActive });
}

/** @param {Recalled} [prepared] */
function tellTab(prepared) {
  const { picks, removals, project, shownFor } = chosen;
  const exclude = picksIn(removals);
  const choices = { picks: [...picks.values()], exclude, project, shownFor, prepared };
  tab.postMessage({ type: "choices", id: typing.id, choices });
}

/** What was prepared no longer holds. */
function startOver() {
  tellTab();
  refresh();
}

/** @param {Recallable} row */
function add(row) {
  chosen.removals.delete(keyOf(row));
  chosen.picks.set(keyOf(row), row);
  startOver();
}

/** @param {Recallable} row */
function remove(row) {
  chosen.picks.delete(keyOf(row));
  chosen.removals.set(keyOf(row), row);
  startOver();
}

/** @param {Project | null} project */
function file(project) {
  chosen.project = project?.id ?? "";
  tellTab();
  const choice = { tabId, conversation: typing.conversation, project };
  return attempt(() => askWorker("fileChat", choice)).then(refresh);
}

/** @param {Map<string, Recallable>} rows */
function picksIn(rows) {
  return Array.from(rows.values(), ({ ref, offset, limit }) => ({ ref, offset, limit }));
}

/** @param {boolean} isUnfolded whether the line is a list, with each memory's text */
function unfold(isUnfolded) {
  byId("unfold").ariaExpanded = String(isUnfolded);
  tab.postMessage({ type: "unfold", isUnfolded });
}

function returnToBox() {
  tab.postMessage({ type: "leave" });
}

translatePage();
watchSight(() => typing && tab.postMessage({ type: "sight" }));
byId("unfold").title = t("stripUnfold");
byId("unfold").onclick = () => unfold(byId("unfold").ariaExpanded !== "true");
tab.onMessage.addListener((/** @type {Typing} */ news) => {
  const isAnother = news.id !== typing?.id;
  if (isAnother) {
    [chosen, shown] = [nothingChosen(), null];
    byId("line").hidden = byId("problem").hidden = true;
  }
  if (isAnother || news.conversation !== typing.conversation) {
    forgetFiling();
    // A new chat keeps its choice as it gets its id.
    if (typing?.conversation) chosen.project = undefined;
  }
  if (news.words !== typing?.words) unfold(false);
  typing = news;
  document.documentElement.dataset.theme = news.theme;
  startOver();
});
chrome.storage.onChanged.addListener((changes) => {
  const filed = /** @type {{tabId: number, project: string}} */ (changes.filing?.newValue);
  if (filed?.tabId === tabId) {
    chosen.project = filed.project;
    forgetFiling();
  }
  const matters = [...SWITCHES, "filing", newChatKey(tabId)].some((key) => key in changes);
  if (matters && typing?.id) startOver();
});
addEventListener("focus", () => moveFocus(0));
addEventListener("keydown", (event) => {
  const { key } = event;
  if (key === "Escape") {
    unfold(false);
    returnToBox();
  }
  if (key === "ArrowLeft" || key === "ArrowRight") {
    // In the list of projects these keys would change the choice.
    event.preventDefault();
    moveFocus(key === "ArrowLeft" ? -1 : 1);
  }
});
// After a click, Enter should send the message.
addEventListener("click", ({ detail, target }) => {
  if (detail && !(target instanceof Element && target.closest("select"))) returnToBox();
});
