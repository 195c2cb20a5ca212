import { attempt, byId } from "../shared/dom.js";
import { translatePage } from "../shared/i18n.js";
import { askWorker, CHAT_ORIGIN, conversationAt, problemOf } from "../shared/messages.js";
import { readLink } from "../shared/storage.js";
import { showConnection } from "./connection.js";
import { showDrafts, showMemories } from "./memories.js";
import { showProject, showSwitches } from "./switches.js";
import { showWarnings } from "./warnings.js";

const [tab] = await chrome.tabs.query({
  active: true,
  currentWindow: true,
  url: `${CHAT_ORIGIN}/*`,
});
/** @type {OpenChat | null} */
const chat = tab?.id && tab.url ? { tabId: tab.id, conversation: conversationAt(tab.url) } : null;
/** @type {Problem | undefined} */
let outage;

async function show() {
  // First all that needs no answer from Ecolink, which may be hanging.
  const link = await readLink();
  const isLinked = link.state === "connected";
  showConnection(link, isLinked ? "checking" : link.state);
  await Promise.all([showWarnings(outage), showSwitches(chat), showDrafts()]);
  byId("switches").hidden = !isLinked;

  // If this finds the link approved or revoked, the change shows the popup anew.
  const problem = await askWorker("checkConnection").then(() => undefined, problemOf);
  if (!isLinked || (await readLink()).state !== "connected") return;
  outage = problem;
  showConnection(link, outage ? "offline" : "connected");
  byId("memories").hidden = Boolean(outage);
  await showWarnings(outage);
  if (outage) return;
  await Promise.all([showMemories(chat?.tabId), chat && showProject(chat), askWorker("flush")]);
}

translatePage();
chrome.storage.local.onChanged.addListener(({ link, outbox, lost }) => {
  // An outbox that shrinks during an outage means that Ecolink is back.
  if (link || (outbox && outage)) attempt(show);
  else if (outbox || lost) showWarnings(outage);
});
attempt(show);
