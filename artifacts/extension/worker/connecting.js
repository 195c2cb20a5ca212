// Getting approved. Ecolink's page is given only the digest of the secret.

import { digest, hex } from "../shared/digest.js";
import { changeLink, readLink } from "../shared/storage.js";
import { call, probe, SHORT_TIMEOUT_MS } from "./service.js";

const APPROVAL_PAGE = "admin/extension/approve";

/** @param {{address: string}} request */
export async function connect({ address }) {
  await probe(address);
  const secret = hex(crypto.getRandomValues(new Uint8Array(32)));
  await changeLink((link) => ({ ...link, address, secret, state: "approving" }));
  await chrome.storage.session.remove("token");
  // Registered rather than injected once, since signing in may lead to the page in another tab.
  await chrome.scripting.unregisterContentScripts();
  await chrome.scripting.registerContentScripts([
    // Once signed in, the browser has the admin under a secret path.
    { id: "approval", js: ["approval.js"], matches: [`${address}/*${APPROVAL_PAGE}*`] },
  ]);
  await chrome.tabs.create({ url: `${address}/${APPROVAL_PAGE}/` });
}

export async function approvalRequest() {
  const { secret, state } = await readLink();
  return state === "approving" ? { digest: await digest(secret), name: browserName() } : null;
}

/** Finds out whether the approval was given, and leaves a fresh token at hand. */
export function checkConnection() {
  return call("GET", "/status", undefined, SHORT_TIMEOUT_MS);
}

function browserName() {
  const { brands, platform } = navigator.userAgentData;
  const maker = brands.find(({ brand }) => !/Chromium|Not.A.Brand/.test(brand));
  return `${maker?.brand ?? "Chromium"} (${platform})`;
}
