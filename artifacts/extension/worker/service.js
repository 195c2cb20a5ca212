// The only code that talks to Ecolink.

import { t } from "../shared/i18n.js";
import { SERVE_COMMAND } from "../shared/installation.js";
import { Failure } from "../shared/messages.js";
import { changeLink, readLink } from "../shared/storage.js";

/** @import { Link } from "../shared/storage.js" */

// Under the 30 s after which the browser stops a worker that is waiting for a response.
const TIMEOUT_MS = 25_000;
/** For what the user is looking at and waiting for. */
export const SHORT_TIMEOUT_MS = 4000;
const UNAUTHORIZED = 401;

/** A token that is refused is replaced, and the call is made once more.
 * @param {string} method @param {string} path @param {object} [body] */
export async function call(method, path, body, timeoutMs = TIMEOUT_MS) {
  const link = await readLink();
  if (!link.secret) throw new Failure({ code: "not_connected", message: t("notConnected") });
  const { token } = await chrome.storage.session.get("token");
  const request = { method, path, body, timeoutMs };
  let reply = token ? await send(link.address, String(token), request) : null;
  if (!reply || reply.status === UNAUTHORIZED) {
    reply = await send(link.address, await buyToken(link, timeoutMs), request);
  }
  return contentOf(reply);
}

/** Fail unless an Ecolink answers at the address. @param {string} address */
export async function probe(address) {
  const reply = await send(address, "", {
    method: "GET",
    path: "/status",
    timeoutMs: SHORT_TIMEOUT_MS,
  });
  if (reply.status !== UNAUTHORIZED) contentOf(reply);
}

/** @param {Link} link @param {number} timeoutMs */
async function buyToken(link, timeoutMs) {
  const request = { method: "POST", path: "/extension/token", timeoutMs };
  const reply = await send(link.address, link.secret, request);
  /** @param {Partial<Link>} news */
  const record = (news) =>
    changeLink((now) => (now.secret === link.secret ? { ...now, ...news } : now));
  if (reply.status === UNAUTHORIZED) {
    if (link.state === "connected") await record({ state: "revoked" });
    throw new Failure({ code: "not_connected", message: t("notConnected") });
  }
  const { token } = contentOf(reply);
  await chrome.storage.session.set({ token });
  if (link.state !== "connected") await record({ state: "connected", wasApproved: true });
  return token;
}

/**
 * @param {string} address @param {string} bearer
 * @param {{method: string, path: string, body?: object, timeoutMs: number}} request
 * @returns {Promise<{status: number, content: any}>}
 */
async function send(address, bearer, { method, path, body, timeoutMs }) {
  try {
    const response = await fetch(`${address}/api/v1${path}`, {
      method,
      headers: {
        Authorization: `Bearer ${bearer}`,
        "Accept-Language": t("language"),
        "Content-Type": "application/json",
      },
      body: body && JSON.stringify(body),
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    return { status: response.status, content: isJson ? await response.json() : null };
  } catch {
    throw new Failure({ code: "offline", message: t("offline", SERVE_COMMAND) });
  }
}

/** @param {{status: number, content: any}} reply */
function contentOf({ status, content }) {
  // Another program on Ecolink's port may well answer 200, which must not pass for "saved".
  if (status === 204 || (status < 300 && content)) return content;
  const unexplained = { code: "failed", message: t("serviceFailed", status) };
  throw new Failure({ ...(content?.error?.code ? content.error : unexplained), status });
}
