// Calls to the plugin's route in DSH, which is all that the browser knows of the service.

import { language, t } from "./host.js";
import { MESSAGES } from "./messages.js";

/** @import { Replies } from "./replies.js" */

export class Failure extends Error {
  /** @param {{ code: string, message?: string }} refusal The service words its own refusals. */
  constructor({ code, message }) {
    const key = `error.${code}`;
    super(message ?? t(key in MESSAGES ? /** @type {"error.unknown"} */ (key) : "error.unknown"));
    this.code = code;
    this.isOutage = code === "unavailable" || code === "disconnected";
    // Whether the very same call may succeed later.
    this.isPassing = this.isOutage || code === "not_saved" || code === "busy";
  }
}

/**
 * @param {"call" | "events" | "last-command"} route
 * @param {Record<string, string>} query
 */
export const routeUrl = (route, query) => `api/ecolink/${route}?${new URLSearchParams(query)}`;

/**
 * @template {keyof Replies} Name
 * @param {string} conversation
 * @param {Name} name
 * @param {object} values
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Name]>}
 */
export async function call(conversation, name, values, signal) {
  let response;
  let reply;
  try {
    response = await fetch(routeUrl("call", { name, conversation, language: language() }), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(values),
      signal,
    });
    reply = await response.json();
  } catch {
    throw new Failure({ code: "disconnected" });
  }
  if (!response.ok) throw new Failure(reply.error ?? { code: "unknown" });
  return reply;
}
