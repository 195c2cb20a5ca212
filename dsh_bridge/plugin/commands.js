// The slash commands. The service reads their input and words their results.
import { summaryOf } from "./log.js";

/** @import { Context, Installation, Untyped } from "./types.js" */

/**
 * @param {Context} ctx
 * @param {import("./service.js").Service} service
 * @param {Installation["commands"]} commands
 * @returns {() => void} registers them again, in the service's present language
 */
export function mountCommands(ctx, service, commands) {
  /** @param {string} name @param {Untyped} call */
  async function run(name, { agent: { session }, rawInput, signal }) {
    try {
      const answer = name === "ecolink-save" ? summaryOf(ctx, session)?.answer : undefined;
      const body = { conversation: session.id, name, input: rawInput, answer };
      return await service.call("command", body, signal);
    } catch (error) {
      return { kind: "error", text: service.explain(error) };
    }
  }

  /** @type {(() => void)[]} */
  let registered = [];
  function register() {
    for (const remove of registered) remove();
    registered = commands[service.language].map(({ name, description, hint }) =>
      ctx.commands.register({
        name,
        description,
        ...(hint && { input: { hint } }),
        handler: (/** @type {Untyped} */ call) => run(name, call),
      }),
    );
  }
  register();
  return register;
}
