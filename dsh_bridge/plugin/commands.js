// The slash commands. The service reads their input and words their results.
import { Unavailable } from "./problems.js";
import { before } from "./service.js";
import { whereabouts } from "./workspace.js";

/** @import { Command, Context, Installation, LastCommand, Outcome, Session, Untyped } from "./types.js" */

// The message box is locked while a command runs.
const PATIENCE_MS = 8000;

export class Commands {
  /** @type {WeakMap<Session, Promise<LastCommand>>} */
  #last = new WeakMap();
  /** @type {(() => void)[]} */
  #removers = [];

  /**
   * @param {Context} ctx
   * @param {import("./service.js").Service} service
   * @param {import("./log.js").Logs} logs
   * @param {Installation["commands"]} definitions
   */
  constructor(ctx, service, logs, definitions) {
    this.ctx = ctx;
    this.service = service;
    this.logs = logs;
    this.definitions = definitions;
  }

  /** Register them, or do so again in the service's present language. */
  mount() {
    for (const remove of this.#removers) remove();
    this.#removers = this.definitions[this.service.language].map((command) =>
      this.ctx.commands.register({
        name: command.name,
        description: command.description,
        ...(command.hint && { input: { hint: command.hint } }),
        handler: (/** @type {Untyped} */ call) => this.#run(command, call),
      }),
    );
  }

  /** A conversation's last command, once its true outcome is known. @param {string} sessionId */
  async last(sessionId) {
    return this.#last.get(this.ctx.sessions.get(sessionId));
  }

  /** @param {Command} command @param {Untyped} call @returns {Promise<Outcome>} */
  #run(command, { agent: { session }, rawInput, signal }) {
    const outcome = this.#ask(command, session, rawInput).catch((error) => this.#failure(error));
    const line = `/${command.name}${rawInput}`;
    this.#last.set(
      session,
      outcome.then((settled) => ({ line, outcome: settled })),
    );
    return before(AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), signal]), outcome).catch(() =>
      this.#failure(new Unavailable("no_answer_yet")),
    );
  }

  /** @param {Command} command @param {Session} session @param {string} input */
  #ask({ name, changes }, session, input) {
    const summary = name === "ecolink-save" ? this.logs.summaryOf(session) : undefined;
    const answer = summary && { answer: summary.answer, answerIsLast: summary.answerIsLast };
    const body = { ...whereabouts(session), name, input, ...answer };
    return this.service.call("command", body, { once: changes });
  }

  /** @param {unknown} error @returns {Outcome} */
  #failure(error) {
    return { kind: "error", text: this.service.explain(error) };
  }
}
