// All that the chat's tabs may ask for. No reply holds a token or Ecolink's address.

import { changeSettings, pauseChat, readSettings } from "../shared/storage.js";
import { checkConnection } from "./connecting.js";
import { readLink } from "./link.js";
import * as outbox from "./outbox.js";
import { call } from "./service.js";

/** @type {Handlers} */
export const chatHandlers = {
  /** @param {RecallRequest} request */
  async recall(request) {
    const { recall, harvest } = await switchesFor(request.conversation);
    if (!recall && !harvest) return null;
    /** @type {Recalled} */
    const recalled = await call("POST", "/recall", { ...request, recall, instruction: harvest });
    changeSettings({ originalActive: recalled.originalActive });
    return recalled;
  },

  /** @param {{conversation: string}} chat */
  pause: ({ conversation }) => pauseChat(conversation, true),

  /** @param {Capture} capture */
  async capture(capture) {
    const { recall, harvest } = await switchesFor(capture.conversation);
    // Recall alone needs streams too: they show whether a message reached the site.
    if (!harvest && !(recall && capture.kind === "stream")) return null;
    await outbox.post({ ...capture, harvest });
    return outbox.summary();
  },

  /** Read a response or a page's text, and remember nothing of it.
   * @param {Partial<Capture & ShownAnswer>} capture */
  decode: (capture) => call("POST", "/captures", { ...capture, harvest: false }),

  /** @param {{conversation: string, ref: string, version: string}} fact */
  undo: (fact) => call("POST", "/captures/undo", fact),

  async openReviewInbox() {
    await chrome.tabs.create({ url: `${(await readLink()).address}/admin/memories/suggestion/` });
  },

  /** The user is typing: be awake, with a token, by the time that the message is sent. */
  async wake() {
    await checkConnection();
    await outbox.flush();
  },
};

/** @param {string} conversation */
async function switchesFor(conversation) {
  const [{ wasApproved }, settings] = await Promise.all([readLink(), readSettings()]);
  const isOn = wasApproved && !settings.pausedChats.includes(conversation);
  return { recall: isOn && settings.recall, harvest: isOn && settings.harvest };
}
