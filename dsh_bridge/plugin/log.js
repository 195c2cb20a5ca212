// What the plugin reads from a conversation's log. DSH replays it on a resume and on a fork.

/** @import { Context, Session, Untyped } from "./types.js" */
/** @typedef {{id: string, fingerprint: string}} Mark */
/**
 * @typedef {object} Summary
 * @property {boolean} begun
 * @property {Mark[]} marks
 * @property {string} draft The latest answer of the turn under way.
 * @property {string} answer The last complete answer.
 * @property {boolean} answerIsLast False if a later turn was stopped, failed or is still running.
 */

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
    case "turn/start":
      return { ...summary, answerIsLast: false };
    case "user/message":
      return { ...summary, begun: true, marks: [...summary.marks, ...marksOf(data)] };
    case "assistant/message":
      return { ...summary, draft: data.interrupted ? "" : textOf(data.message) };
    case "turn/end": {
      const isComplete = data.reason.kind === "completed" && summary.draft.trim() !== "";
      const answer = isComplete ? summary.draft : summary.answer;
      return { ...summary, draft: "", answer, answerIsLast: isComplete };
    }
    default:
      return summary;
  }
}

export class Logs {
  /** Undefined on a host that lacks the interface. @type {(session: Session) => Summary | undefined} */
  summaryOf = () => undefined;

  /** @param {Context} ctx */
  mount(ctx) {
    ctx.inject(["sessionProjections"], async (/** @type {Context} */ { sessionProjections }) => {
      const handle = await sessionProjections.register({
        key: KEY,
        stateVersion: 2,
        stateSchema: { parse: (/** @type {Summary} */ summary) => summary },
        init: () => ({ begun: false, marks: [], draft: "", answer: "", answerIsLast: false }),
        apply: fold,
      });
      // 0.2.1-rc.2 returns no handle yet, and the hosts that do have deprecated the other way.
      this.summaryOf = handle?.stateOf
        ? (session) => handle.stateOf(session)
        : (session) => sessionProjections.stateOf(session, KEY);
    });
  }
}
