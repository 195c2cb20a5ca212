// Which Ecolink this browser belongs to. Until the user connects, the extension calls nothing.

import { stored } from "../shared/storage.js";

/**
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

export function readLink() {
  return stored("link", UNLINKED);
}

/** @param {(link: Link) => Link} change */
export function changeLink(change) {
  return navigator.locks.request("link", async () => {
    await chrome.storage.local.set({ link: change(await readLink()) });
  });
}
