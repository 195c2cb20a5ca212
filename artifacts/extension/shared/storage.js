// What the extension keeps on disk. The chat's tabs have no access to any of it.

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

/** @template Value @param {string} key @param {Value} fallback @returns {Promise<Value>} */
export async function stored(key, fallback) {
  return /** @type {Value} */ ((await chrome.storage.local.get(key))[key] ?? fallback);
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
