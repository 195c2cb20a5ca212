// The `ecolink_memory` tool. The service checks its arguments.
import { whereabouts } from "./workspace.js";

/** @import { Context, Installation, Untyped } from "./types.js" */

/**
 * On each agent's own layer, where a plugin that hides the global tools does not reach.
 * @param {Context} ctx
 * @param {import("./service.js").Service} service
 * @param {Installation["tool"]} definition
 */
export function mountTool(ctx, service, definition) {
  const tool = {
    ...definition,
    output: {
      schema: { type: "string" },
      render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: "text", text }],
    },
    /** @param {unknown} args @param {Untyped} call */
    async execute(args, { agent, signal }) {
      try {
        const body = { ...whereabouts(agent.session), arguments: args };
        return (await service.call("tool", body, { signal })).text;
      } catch (error) {
        throw new Error(service.explain(error));
      }
    },
  };

  /** @type {Map<unknown, () => void>} */
  const removers = new Map();
  /** @param {Untyped} agent */
  function offer(agent) {
    removers.set(
      agent,
      ctx.effect(() => agent.ctx.tools.register(tool)),
    );
  }
  // Some are live already when the plugin is switched on in a running host.
  for (const agent of ctx.agents.list()) offer(agent);
  ctx.on("agent/created", (/** @type {Untyped} */ { agent }) => offer(agent));
  ctx.on("agent/disposed", (/** @type {Untyped} */ { agent }) => {
    removers.get(agent)?.();
    removers.delete(agent);
  });
}
