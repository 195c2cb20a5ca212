// The calls that the panel may make. The browser names one and fills in its values; it never
// chooses a path or a method, and so cannot spend the plugin's token on anything else.

import { Unavailable } from "../problems.js";

/**
 * @import { Bridge, Context } from "../types.js"
 * @typedef {{ status: number, body: unknown }} Reply
 */

const SEARCH = ["query", "injectionPolicy", "private", "kind", "pool", "offset", "limit"];
const INJECTION = ["ref", "version", "number", "offset", "limit", "pointer", "overBudget"];
const READING = ["conversation", "ref", "number", "query", "offset", "limit", "before"];

/** @type {Map<string, [method: string, path: string, fields?: string[]]>} */
const CALLS = new Map([
  ["status", ["GET", "/status"]],
  ["search", ["GET", "/entries", SEARCH]],
  ["pools", ["GET", "/pools"]],
  ["read", ["GET", "/entries/:ref/content", ["limit"]]],
  ["outline", ["GET", "/entries/:ref/outline"]],
  ["versions", ["GET", "/entries/:ref/versions"]],
  ["page", ["GET", "/entries/:ref/versions/:number/content", ["offset", "limit"]]],
  ["reader", ["GET", "/sidebar/page", READING]],
  ["choices", ["GET", "/sidebar/reach", ["ref"]]],
  ["classify", ["POST", "/sidebar/reach", ["reach", "entries"]]],
  ["change", ["PATCH", "/entries/:ref", ["version", "key", "content", "keepLineEnds", "pool"]]],
  ["trash", ["DELETE", "/entries/:ref", ["version"]]],
  ["suggestions", ["GET", "/suggestions", ["offset"]]],
  ["accept", ["POST", "/suggestions/:id/accept", ["version"]]],
  ["keep", ["POST", "/suggestions/:id/keep-both"]],
  ["reject", ["POST", "/suggestions/:id/reject"]],
  ["state", ["GET", "/conversations/:conversation/state", ["offset"]]],
  ["inject", ["POST", "/conversations/:conversation/snapshots", INJECTION]],
  ["cancel", ["DELETE", "/conversations/:conversation/snapshots/:id"]],
  ["stranded", ["GET", "/sidebar/stranded", ["conversation"]]],
  ["settleStranded", ["POST", "/sidebar/stranded", ["conversation", "snapshots", "keep"]]],
]);
// A fork, a compaction or a new budget shows in these at once, not only after the next step.
const AFTER_A_REPORT = ["state", "reader", "inject", "cancel", "settleStranded"];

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
  const { service } = bridge;
  try {
    if (AFTER_A_REPORT.includes(name)) await bridge.sync(conversation);
    const { method, path, body } = request;
    const reply = await service.request(method, path, { body, language, once: method !== "GET" });
    if (reply.status >= 300) return reply;
    if (name === "inject" && !(await isSaved(ctx, conversation))) return refusal(503, "not_saved");
    const added = name === "status" && { program: service.program };
    return { status: 200, body: { ...reply.body, ...added } };
  } catch (error) {
    // Any other error's text may name the service's address or a file.
    const problem = error instanceof Unavailable ? error : new Unavailable("unexpected");
    const code = ["unexpected", "unknown_outcome"].includes(problem.code)
      ? problem.code
      : "unavailable";
    return refusal(503, code, service.explain(problem, language));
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
  const segments = pattern.split("/").slice(1);
  const filled = segments.map((part) => (part[0] === ":" ? textOf(given[part.slice(1)]) : part));
  // These would lead to another path, escaped or not.
  if (filled.some((part) => /^\.{0,2}$|[/\\]/.test(part) || !part.isWellFormed())) return undefined;
  const path = `/${filled.map(encodeURIComponent).join("/")}`;
  const sent = fields.filter((field) => field in given);
  if (method === "POST" || method === "PATCH") {
    return { method, path, body: Object.fromEntries(sent.map((field) => [field, given[field]])) };
  }
  const query = Object.fromEntries(sent.map((field) => [field, textOf(given[field])]));
  return { method, path: `${path}?${new URLSearchParams(query)}` };
}

/** Only a scalar has a place in an address. @param {unknown} value */
const textOf = (value) => (typeof value === "object" ? "" : String(value ?? ""));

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
