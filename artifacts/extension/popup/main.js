import { conversationAt } from "../shared/chats.js";
import { byId } from "../shared/dom.js";
import { translatePage } from "../shared/i18n.js";
import { askWorker, CHAT_ORIGIN } from "../shared/messages.js";
import { attempt } from "./attempt.js";
import { showConnection } from "./connection.js";
import { showDrafts, showMemories } from "./memories.js";
import { showPool, showSwitches } from "./switches.js";
import { showWarnings } from "./warnings.js";

const [chat] = await chrome.tabs.query({
  active: true,
  currentWindow: true,
  url: `${CHAT_ORIGIN}/*`,
});
const conversation = chat?.url ? conversationAt(chat.url) : "";
/** @type {Problem | undefined} */
let outage;

async function show() {
  /** @type {import("./connection.js").Status} */
  const status = await askWorker("status");
  const isLinked = status.state === "connected";
  const isUp = isLinked && !status.problem;
  outage = isLinked ? status.problem : undefined;
  showConnection(status);
  await Promise.all([showWarnings(outage), showSwitches(conversation, chat?.id), showDrafts()]);
  byId("switches").hidden = !isLinked;
  byId("memories").hidden = !isUp;
  if (!isUp) return;
  await Promise.all([
    showMemories(chat?.id),
    conversation && showPool(conversation),
    askWorker("flush"),
  ]);
}

translatePage();
chrome.storage.local.onChanged.addListener(({ link, outbox, lost }) => {
  // An outbox that shrinks during an outage means that Ecolink is back.
  if (link || (outbox && outage)) attempt(show);
  else if (outbox || lost) showWarnings(outage);
});
attempt(show);
