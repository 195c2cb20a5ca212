import { attempt, byId, say } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { askWorker, Failure } from "../shared/messages.js";

const LOOPBACK = "127.0.0.1";
/** @type {Record<string, {label: string, help: string}>} */
const STATES = {
  new: { label: "stateNew", help: "helpNew" },
  approving: { label: "stateApproving", help: "helpApproving" },
  revoked: { label: "stateRevoked", help: "helpRevoked" },
  checking: { label: "stateChecking", help: "helpAddress" },
  offline: { label: "stateOffline", help: "helpAddress" },
  connected: { label: "stateConnected", help: "helpAddress" },
};

/** @param {import("../shared/storage.js").Link} link @param {string} shown one of STATES */
export function showConnection({ address, state }, shown) {
  const isLinked = state === "connected";
  say("state", t(STATES[shown].label));
  byId("state").className = shown;
  say("connection-help", t(STATES[shown].help));
  say("connect", t(state === "revoked" ? "reconnect" : "connect"));
  say("where", new URL(address).host);
  byId("address").value = address;
  byId("connection").hidden = isLinked;
  byId("footer").hidden = !isLinked;
  Object.assign(byId("admin"), { href: `${address}/admin/`, hidden: shown !== "connected" });

  byId("change-address").onclick = () => {
    byId("connection").hidden = false;
    byId("address").focus();
  };
  byId("connection").onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(() => connect(byId("address").value.trim()));
  };
}

/** @param {string} typed */
async function connect(typed) {
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  // The owner is signed in under this name alone.
  if (url?.protocol === "http:" && url.hostname === "localhost") url.hostname = LOOPBACK;
  const isLoopback = url?.protocol === "http:" && url.hostname === LOOPBACK;
  // Anywhere else, plain HTTP would show the memories to the network.
  if (!url || !(isLoopback || url.protocol === "https:")) {
    throw new Failure({ code: "invalid", message: t("badAddress") });
  }
  const origins = [`https://${url.hostname}/*`];
  if (!isLoopback && !(await chrome.permissions.request({ origins }))) {
    throw new Failure({ code: "forbidden", message: t("addressNotAllowed") });
  }
  await askWorker("connect", { address: url.origin });
}
