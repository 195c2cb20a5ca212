// Another plugin in the same host. It tells tests when a turn has ended and how long a step's
// hooks took, and on request behaves as an awkward neighbour, a full disk or a later host would.
export const inject = ["connection", "sessionProjections", "sessions", "tools"];

export function apply(ctx) {
  const seen = { turns: {}, stepMs: [], held: 0, failedFlushes: 0 };
  const orders = { holdSteps: false, failFlushes: false, hideGlobalTools: false, hideLog: false };

  ctx.on("session/event", (session, event) => {
    if (event.type === "turn/end") {
      seen.turns[session.id] = [...(seen.turns[session.id] ?? []), event.data.reason.kind];
    }
  });

  ctx.on("agent/created", ({ agent }) => {
    if (orders.hideGlobalTools) agent.ctx.tools.restrict({ allow: [] });
    // Registered last and prepended, so that it wraps Ecolink's hook.
    agent.ctx.on("agent/pre-step", aroundStep, { prepend: true });
  });

  async function aroundStep({ signal }, next) {
    const started = performance.now();
    const decision = await next();
    seen.stepMs.push(performance.now() - started);
    if (orders.holdSteps) {
      seen.held += 1;
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
    }
    return decision;
  }

  const projections = Object.getPrototypeOf(ctx.sessionProjections);
  const { stateOf } = projections;
  projections.stateOf = function (session, key) {
    return orders.hideLog && key === "ecolink" ? undefined : stateOf.call(this, session, key);
  };

  ctx.on("session/flush", () => {
    if (!orders.failFlushes) return;
    seen.failedFlushes += 1;
    throw new Error("The disk is full");
  });

  ctx.connection.fetch.register({
    path: "/api/witness",
    methods: ["POST"],
    requestBody: "buffered",
    async fetch(request) {
      Object.assign(orders, await request.json());
      return Response.json(seen);
    },
  });
}
