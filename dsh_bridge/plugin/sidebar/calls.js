// The calls that the panel may make. The browser names one and fills in its values; it never
// chooses a path or a method, and so cannot spend the plugin's token on anything else.

import { Unavailable } from "../problems.js";

/**
 * @import { Bridge, Context } from "../types.js"
 * @typedef {{ status: number, body: unknown }} Reply
 */

const RANGE = ["ref", "version", "number", "offset", "limit"];

/** @type {Map<string, [method: string, path: string, fields?: string[]]>} */
const CALLS = new Map([
  ["status", ["GET", "/status"]],
  ["search", ["GET", "/entries", ["query", "injectionPolicy", "kind", "pool", "offset", "limit"]]],
  ["pools", ["GET", "/pools"]],
  ["read", ["GET", "/entries/:ref/content", ["limit"]]],
  ["versions", ["GET", "/entries/:ref/versions"]],
  ["page", ["GET", "/entries/:ref/versions/:number/content", ["offset", "limit"]]],
  ["change", ["PATCH", "/entries/:ref", ["version", "injectionPolicy", "key", "content"]]],
  ["trash", ["DELETE", "/entries/:ref", ["version"]]],
  ["suggestions", ["GET", "/suggestions", ["offset"]]],
  ["accept", ["POST", "/suggestions/:id/accept", ["version"]]],
  ["reject", ["POST", "/suggestions/:id/reject"]],
  ["state", ["GET", "/conversations/:conversation/state", ["offset"]]],
  ["quote", ["GET", "/conversations/:conversation/quote", RANGE]],
  ["inject", ["POST", "/conversations/:conversation/snapshots", [...RANGE, "pointer"]]],
  ["cancel", ["DELETE", "/conversations/:conversation/snapshots/:id"]],
]);

/** @type {(status: number, code: string, message?: string) => Reply} */
const refusal = (status, code, message) => ({ status, body: { error: { code, message } } });

/**
 * @param {Context} ctx
 * @param {Bridge} bridge
 * @param {{ name: string, conversation: string, language: string, values: unknown }} asked
 * @returns {Promise<Reply>}
 */
export async function forward(ctx, bridge, { name, conversation, language, values }) {
  const request = requestFor(name, conversation, values);
  if (!request) return refusal(400, "not_forwarded");
  try {
    // A fork, a compaction or a new budget shows at once, not only after the next step.
    if (request.path.startsWith("/conversations/")) await bridge.sync(conversation);
    const { method, path, body } = request;
    const reply = await bridge.request(method, path, { body, language });
    if (reply.status < 300 && name === "inject" && !(await isSaved(ctx, conversation))) {
      return refusal(503, "not_saved");
    }
    return reply.status === 204 ? { status: 200, body: {} } : reply;
  } catch (error) {
    // Any other error's text may name the service's address or a file.
    if (!(error instanceof Unavailable)) return refusal(502, "unknown");
    return refusal(503, "unavailable", error.text(language));
  }
}

/**
 * @param {string} name
 * @param {string} conversation
 * @param {unknown} values
 */
function requestFor(name, conversation, values) {
  const known = CALLS.get(name);
  if (!known || typeof values !== "object" || !values) return undefined;
  const [method, pattern, fields = []] = known;
  /** @type {Record<string, unknown>} */
  const given = { ...values, conversation };
  if (!Object.values(given).every((value) => value === null || typeof value !== "object")) {
    return undefined;
  }
  const segments = pattern.split("/").slice(1);
  const filled = segments.map((part) => (part[0] === ":" ? `${given[part.slice(1)] ?? ""}` : part));
  // These would lead to another path, escaped or not.
  if (filled.some((part) => /^\.{0,2}$|[/\\]/.test(part) || !part.isWellFormed())) return undefined;
  const path = `/${filled.map(encodeURIComponent).join("/")}`;
  const sent = fields.filter((field) => field in given).map((field) => [field, given[field]]);
  if (method === "POST" || method === "PATCH") {
    return { method, path, body: Object.fromEntries(sent) };
  }
  return {
    method,
    path: `${path}?${new URLSearchParams(/** @type {[string, string][]} */ (sent))}`,
  };
}

/**
 * A click is confirmed only once DSH has stored the conversation that it belongs to. If it has
 * not, the snapshot stays queued, and clicking again finds that same snapshot.
 * @param {Context} ctx
 * @param {string} conversation
 */
async function isSaved(ctx, conversation) {
  try {
    const session = ctx.sessions.get(conversation);
    return session !== undefined && (await ctx.sessions.flush(session));
  } catch {
    return false;
  }
}
