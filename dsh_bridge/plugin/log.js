// What the plugin reads from a conversation's log. DSH replays it on a resume and on a fork.

/** @import { Context, Session, Untyped } from "./types.js" */
/** @typedef {{id: string, fingerprint: string}} Mark */
/** @typedef {{begun: boolean, marks: Mark[], draft: string, answer: string}} Summary */

const KEY = "ecolink";
// The bare kind "plugin" fails the turn, and a `summary` field breaks later hosts.
export const SOURCE_KIND = "plugin:ecolink";

/** The snapshot that a message carries, if any. @param {Untyped} message @returns {Mark[]} */
export function marksOf({ source }) {
  const isOurs = source?.kind === SOURCE_KIND && source.snapshot;
  return isOurs ? [{ id: source.snapshot, fingerprint: source.fingerprint }] : [];
}

/** An answer without its thinking. @param {Untyped} message @returns {string} */
export function textOf(message) {
  const blocks = /** @type {{type: string, text: string}[]} */ (message.content);
  return blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** @param {Summary} summary @param {Untyped} event @returns {Summary} */
function fold(summary, { type, data }) {
  switch (type) {
    case "user/message":
      return { ...summary, begun: true, marks: [...summary.marks, ...marksOf(data)] };
    case "assistant/message":
      return { ...summary, draft: data.interrupted ? "" : textOf(data.message) };
    case "turn/end": {
      const isComplete = data.reason.kind === "completed" && summary.draft.trim() !== "";
      return { ...summary, draft: "", answer: isComplete ? summary.draft : summary.answer };
    }
    default:
      return summary;
  }
}

/** @param {Context} ctx */
export function followLogs(ctx) {
  ctx.inject(["sessionProjections"], (/** @type {Context} */ scope) => {
    scope.sessionProjections.register({
      key: KEY,
      stateVersion: 1,
      stateSchema: { parse: (/** @type {Summary} */ summary) => summary },
      init: () => ({ begun: false, marks: [], draft: "", answer: "" }),
      apply: fold,
    });
  });
}

/**
 * @param {Context} ctx
 * @param {Session} session
 * @returns {Summary | undefined} undefined on a host that lacks the interface
 */
export const summaryOf = (ctx, session) => ctx.get("sessionProjections")?.stateOf(session, KEY);
