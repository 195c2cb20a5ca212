// What the extension keeps. The chat's tabs have no access to any of it.

/**
 * @typedef {object} Settings
 * @property {boolean} recall
 * @property {boolean} harvest
 * @property {string[]} pausedChats
 * @property {boolean} originalActive whether the last message held dsh-ecolink's blocks
 */

/** @type {Settings} */
const DEFAULTS = { recall: true, harvest: true, pausedChats: [], originalActive: false };
const DRAFT = "draft:";

/**
 * Which Ecolink this browser belongs to. Until the user connects, the extension calls nothing.
 * @typedef {object} Link
 * @property {string} address
 * @property {string} secret
 * @property {"new" | "approving" | "connected" | "revoked"} state
 * @property {boolean} wasApproved whether the user has ever agreed to captures being kept
 */

/** @type {Link} */
const UNLINKED = {
  address: "http://127.0.0.1:17521",
  secret: "",
  state: "new",
  wasApproved: false,
};

/**
 * The user's choices for the chat that a tab is about to begin, which has no id yet.
 * @typedef {{isPaused?: boolean, project?: Project | null, hasLeft?: boolean}} NewChat
 */

/** @template Value @param {string} key @param {Value} fallback @returns {Promise<Value>} */
export async function stored(key, fallback) {
  return /** @type {Value} */ ((await chrome.storage.local.get(key))[key] ?? fallback);
}

export function readLink() {
  return stored("link", UNLINKED);
}

/** @param {(link: Link) => Link} change */
export function changeLink(change) {
  return navigator.locks.request("link", async () => {
    await chrome.storage.local.set({ link: change(await readLink()) });
  });
}

/** @returns {Promise<Settings>} */
export function readSettings() {
  return chrome.storage.local.get({ ...DEFAULTS });
}

/** @param {Partial<Settings>} changes */
export function changeSettings(changes) {
  return chrome.storage.local.set(changes);
}

/** @param {string} conversation @param {boolean} isPaused */
export async function pauseChat(conversation, isPaused) {
  const others = (await readSettings()).pausedChats.filter((id) => id !== conversation);
  await changeSettings({ pausedChats: isPaused ? [...others, conversation] : others });
}

/** @param {number | undefined} tabId */
export function newChatKey(tabId) {
  return `newChat:${tabId}`;
}

/** @param {number | undefined} tabId @returns {Promise<NewChat>} */
export async function readNewChat(tabId) {
  return (await chrome.storage.session.get(newChatKey(tabId)))[newChatKey(tabId)] ?? {};
}

/** @param {number | undefined} tabId @param {(newChat: NewChat) => NewChat} change */
export function changeNewChat(tabId, change) {
  return navigator.locks.request("newChat", async () => {
    await chrome.storage.session.set({ [newChatKey(tabId)]: change(await readNewChat(tabId)) });
  });
}

/** @param {string} id @returns {Promise<Draft | null>} */
export function readDraft(id) {
  return stored(DRAFT + id, null);
}

/** @param {Draft} draft */
export function keepDraft(draft) {
  return chrome.storage.local.set({ [DRAFT + draft.id]: draft });
}

/** @param {string} id */
export function dropDraft(id) {
  return chrome.storage.local.remove(DRAFT + id);
}

export async function listDrafts() {
  const keys = (await chrome.storage.local.getKeys()).filter((key) => key.startsWith(DRAFT));
  return /** @type {Draft[]} */ (Object.values(await chrome.storage.local.get(keys)));
}
