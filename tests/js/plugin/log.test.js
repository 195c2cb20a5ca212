import assert from "node:assert/strict";
import { test } from "node:test";
import { Logs } from "../../../dsh_bridge/plugin/log.js";

const fold = ({ init, apply }, events) => events.reduce(apply, init());

/** Registries of projections, in which a session is the list of its events. */
const HOSTS = {
  "returns a handle": () => ({
    register: async (definition) => ({ stateOf: (events) => fold(definition, events) }),
  }),
  "returns only a disposer": () => ({
    register(definition) {
      this.stateOf = (events, key) => key === definition.key && fold(definition, events);
      return () => {};
    },
  }),
};

const turn = (text, kind) => [
  { type: "turn/start", data: {} },
  { type: "user/message", data: {} },
  { type: "assistant/message", data: { message: { content: [{ type: "text", text }] } } },
  { type: "turn/end", data: { reason: { kind } } },
];

for (const [host, registry] of Object.entries(HOSTS)) {
  test(`a stopped or running turn is told from a complete one where register ${host}`, async () => {
    const logs = new Logs();
    let mounted;
    logs.mount({
      inject(_services, start) {
        mounted = start({ sessionProjections: registry() });
      },
    });
    await mounted;
    const answerOf = (...events) => {
      const { answer, answerIsLast } = logs.summaryOf(events);
      return [answer, answerIsLast];
    };
    const [first, stopped] = [turn("Whole", "completed"), turn("Half", "aborted")];
    assert.deepEqual(answerOf(...first), ["Whole", true]);
    assert.deepEqual(answerOf(...first, ...stopped), ["Whole", false]);
    assert.deepEqual(answerOf(...first, ...stopped.slice(0, 3)), ["Whole", false]);
  });
}
