import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "../../../artifacts/extension/worker/service.js";
import { connectedBrowser, down } from "./browser.js";

const fails = (code) => (error) => error.problem.code === code;

test("a refused token is replaced, and the call made once more", async () => {
  const { ecolink, session } = connectedBrowser();
  const replies = { token: [401, {}], secret: [200, { token: "fresh" }], fresh: [200, { n: 1 }] };
  ecolink.answer = ({ bearer }) => replies[bearer];

  assert.deepEqual(await call("GET", "/status"), { n: 1 });

  assert.equal(ecolink.calls.length, 3);
  assert.equal(session.get("token"), "fresh");
});

test("a refused secret marks the link revoked", async () => {
  const { ecolink, local } = connectedBrowser();
  ecolink.answer = () => [401, {}];

  await assert.rejects(call("GET", "/status"), fails("not_connected"));

  assert.equal(local.get("link").state, "revoked");
});

test("nothing is called before the user connects", async () => {
  const { ecolink, local } = connectedBrowser();
  local.delete("link");

  await assert.rejects(call("GET", "/status"), fails("not_connected"));

  assert.deepEqual(ecolink.calls, []);
});

for (const [name, answer, code] of [
  ["no answer", down, "offline"],
  ["another program's page", () => [200, "<h1>Welcome</h1>"], "failed"],
  ["a refusal", () => [409, { error: { code: "name_in_use", message: "" } }], "name_in_use"],
]) {
  test(`${name} is never taken for success`, async () => {
    connectedBrowser().ecolink.answer = answer;

    await assert.rejects(call("POST", "/artifacts", {}), fails(code));
  });
}
