// Another plugin in the same host. It tells tests when a turn has ended and how long a step's
// hooks took, and on request behaves as an awkward neighbour or a full disk would.
export const inject = ["connection", "sessions", "tools"];

export function apply(ctx) {
  const seen = { turns: {}, stepMs: [], held: 0, failedFlushes: 0 };
  const orders = { holdSteps: false, failFlushes: false, hideGlobalTools: false };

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
