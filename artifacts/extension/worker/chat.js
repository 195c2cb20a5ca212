// What happens in a chat, as far as the user's switches allow.

import {
  changeNewChat,
  changeSettings,
  pauseChat,
  readLink,
  readNewChat,
  readSettings,
  stored,
} from "../shared/storage.js";
import { responseMayHoldTags } from "../shared/tag-hints.js";
import { checkConnection } from "./connecting.js";
import { deliver, putChatInProject } from "./delivery.js";
import * as outbox from "./outbox.js";
import { call, SHORT_TIMEOUT_MS } from "./service.js";

const INSTRUCTION_ALONE = {
  preview: true,
  recall: false,
  instruction: true,
  parentMessageId: null,
  prompt: "",
};

/** All that the chat's tabs may ask for. No reply holds a token or an address. @type {Handlers} */
export const chatHandlers = {
  /** The tab now shows this chat, or the front page. @param {{conversation: string}} place */
  visit({ conversation }, { tab }) {
    // A new chat gets its address before its first message leaves, so only coming back forgets it.
    return changeNewChat(tab?.id, (newChat) => {
      if (conversation) return { ...newChat, hasLeft: true };
      return newChat.hasLeft ? {} : newChat;
    });
  },

  /** A message is about to leave. This waits for no reply from Ecolink.
   * @param {{conversation: string, isFirst: boolean}} message @returns {Promise<Plan>} */
  async plan({ conversation, isFirst }, { tab }) {
    const { isPaused, project } = isFirst ? await readNewChat(tab?.id) : {};
    if (isFirst)
      await chrome.storage.session.set({ [startKey(conversation)]: new Date().toISOString() });
    if (isPaused) await pauseChat(conversation, true);
    if (project) outbox.post({ kind: "filing", conversation, project: project.id });
    const { recall, harvest } = await switchesFor(conversation);
    const instruction = harvest && isFirst ? await stored("instruction", "") : "";
    return { recall, harvest, instruction, project: project?.id };
  },

  /** @param {RecallRequest} request */
  async recall(request) {
    const startedAt = await startOf(request.conversation);
    /** @type {Recalled} */
    const recalled = await call("POST", "/recall", { ...request, startedAt });
    const { id, prompt, block, items, leftOut, originalActive } = recalled;
    return { id, prompt, block, items, leftOut, originalActive };
  },

  /** @param {{originalActive: boolean}} news */
  noteOriginal: ({ originalActive }) => changeSettings({ originalActive }),

  /** An answer has begun, or ended. If Harvest is off, no later history may give its tags either.
   * @param {{conversation: string, head: string}} answer */
  async withholdIfOff({ conversation, head }) {
    const { isLinked, harvest } = await switchesFor(conversation);
    if (isLinked && !harvest) await outbox.post({ kind: "withheld", conversation, raw: head });
  },

  /** @param {Capture} capture */
  async capture(capture) {
    const { recall, harvest } = await switchesFor(capture.conversation);
    // Recall alone needs streams too: they show whether a message reached the site.
    if (!harvest && !(recall && capture.kind === "stream")) return null;
    const item = { ...capture, harvest };
    const changesFacts = capture.replaces || (harvest && responseMayHoldTags(capture.raw));
    if (changesFacts || capture.recallId) await outbox.post(item);
    else await outbox.flush().then(() => deliver(item));
    return outbox.summary();
  },

  /** Read a response or a page's text, and remember nothing of it.
   * @param {Partial<Capture & ShownAnswer>} capture */
  decode: (capture) => call("POST", "/captures", { ...capture, harvest: false }),

  /** @param {{conversation: string, ref: string, version: string}} fact */
  undo: (fact) => call("POST", "/captures/undo", fact),

  /** @param {{ref: string, version: string}} fact */
  makePrivate: ({ ref, version }) =>
    call("PATCH", `/entries/${encodeURIComponent(ref)}`, { version, private: true }),

  async openReviewInbox() {
    await chrome.tabs.create({ url: `${(await readLink()).address}/admin/memories/suggestion/` });
  },

  wake,
};

/** The user is typing: be ready for the message, even if Ecolink should be gone by then. */
export async function wake() {
  await checkConnection();
  const { block } = await call("POST", "/recall", INSTRUCTION_ALONE);
  await chrome.storage.local.set({ instruction: block });
  await outbox.flush();
}

/** What would go with a message that is still being typed. Null where recall is off.
 * @param {RecallRequest & {isNew: boolean}} request @param {chrome.runtime.MessageSender} sender */
export async function preview({ isNew, conversation, ...request }, { tab }) {
  const { isPaused, project } = isNew ? await readNewChat(tab?.id) : {};
  const { recall, harvest } = await switchesFor(conversation);
  if (isPaused || !recall) return null;
  const place = conversation
    ? { conversation, startedAt: await startOf(conversation) }
    : { parentMessageId: null };
  const asked = { project: project?.id, ...request, ...place, preview: true, instruction: harvest };
  return call("POST", "/recall", asked, SHORT_TIMEOUT_MS);
}

/** A chat that has no id yet is filed with its first message.
 * @param {{tabId: number, conversation: string, project: Project | null}} choice */
export async function fileChat({ tabId, conversation, project }) {
  let id = project?.id ?? "";
  if (conversation) {
    const pool = await putChatInProject(conversation, id);
    id &&= pool.id;
  } else {
    await changeNewChat(tabId, (newChat) => ({ ...newChat, project }));
  }
  // The strip follows this, wherever the choice was made.
  await chrome.storage.session.set({ filing: { tabId, project: id, at: Date.now() } });
}

/** @param {string} conversation */
async function switchesFor(conversation) {
  const [{ wasApproved }, settings] = await Promise.all([readLink(), readSettings()]);
  const isOn = wasApproved && !settings.pausedChats.includes(conversation);
  return {
    isLinked: wasApproved,
    recall: isOn && settings.recall,
    harvest: isOn && settings.harvest,
  };
}

/** @param {string} conversation */
function startKey(conversation) {
  return `started:${conversation}`;
}

/** Ecolink never heard of the first message, if it was down then. @param {string} conversation */
async function startOf(conversation) {
  return (await chrome.storage.session.get(startKey(conversation)))[startKey(conversation)];
}
