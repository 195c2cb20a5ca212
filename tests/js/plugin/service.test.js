import assert from "node:assert/strict";
import { test } from "node:test";
import { Commands } from "../../../dsh_bridge/plugin/commands.js";
import { Unavailable } from "../../../dsh_bridge/plugin/problems.js";
import { Service } from "../../../dsh_bridge/plugin/service.js";
import { setupFor, startService } from "./stand-ins.js";

async function connect(t) {
  const server = await startService(t);
  const service = new Service(setupFor(t, server.url), "en");
  t.after(() => service.close());
  return { server, service };
}

const hang = () => {};
const change = (service) => service.request("PATCH", "/entries/a", { body: {}, once: true });

/** Resolves, once a call has arrived, to a function that answers it. */
const heldCall = (server) =>
  new Promise((resolve) => {
    server.answer = (_request, response) => resolve((body) => response.end(JSON.stringify(body)));
  });

test("a read that a hung service holds is answered by the private one", async (t) => {
  const { server, service } = await connect(t);
  server.answer = server.probe = hang;
  assert.equal((await service.request("GET", "/entries")).body.from, "private");
});

test("a change is never handed to a hung service, which would make it on waking", async (t) => {
  const { server, service } = await connect(t);
  server.answer = server.probe = hang;
  assert.equal((await change(service)).body.from, "private");
  assert.deepEqual(server.received, []);
});

test("a change that was sent waits for its own answer, even when reads have moved on", async (t) => {
  const { server, service } = await connect(t);
  const held = heldCall(server);
  const changing = change(service);
  const answer = await held;
  server.probe = hang;
  assert.notEqual((await service.endpoint()).url, server.url);

  answer({ from: "service" });
  assert.equal((await changing).body.from, "service");
  assert.equal(server.received.length, 1);
});

test("a change whose connection breaks is unknown, and is not repeated", async (t) => {
  const { server, service } = await connect(t);
  server.answer = (request) => request.socket.destroy();
  await assert.rejects(change(service), { code: "unknown_outcome" });
  assert.equal(server.received.length, 1);
});

test("a command that stopped waiting says that its outcome is unknown, and then learns it", async (t) => {
  const { server, service } = await connect(t);
  const session = { id: "chat", header: {} };
  const register = t.mock.fn();
  const host = { commands: { register }, sessions: { get: () => session } };
  const commands = new Commands(host, service, {}, { en: [{ name: "push", changes: true }] });
  commands.mount();
  const [held, waiting] = [heldCall(server), new AbortController()];
  const { handler } = register.mock.calls[0].arguments[0];
  const shown = handler({ agent: { session }, rawInput: " Likes tea", signal: waiting.signal });
  const answer = await held;
  waiting.abort();

  assert.match((await shown).text, /unknown/);
  const outcome = { kind: "success", text: "Added" };
  answer(outcome);
  assert.deepEqual(await commands.last("chat"), { line: "/push Likes tea", outcome });
});

test("a refusal resolves, but a refused token is explained with this installation's command", async (t) => {
  const { server, service } = await connect(t);
  server.answer = (_request, response) => response.writeHead(409).end("{}");
  assert.equal((await change(service)).status, 409);
  server.answer = (_request, response) => response.writeHead(401).end("{}");
  await assert.rejects(change(service), { code: "no_token" });

  const clone = new Service(new Unavailable("no_pool"), "zh", "python manage.py");
  const error = await clone.endpoint().catch((problem) => problem);
  assert.match(clone.explain(error), /运行“python manage.py serve”/);
});
