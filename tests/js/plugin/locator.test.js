import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Locator } from "../../../dsh_bridge/plugin/locator.js";
import { setupFor, startService, TOKEN } from "./stand-ins.js";

function locatorOf(t, { installation, settings }, onChange = () => {}) {
  const locator = new Locator(installation, settings, onChange);
  t.after(() => locator.close());
  return locator;
}

test("a running service is found without being shown the token", async (t) => {
  const service = await startService(t);
  const found = await locatorOf(t, setupFor(t, service.url)).search();
  assert.deepEqual(found, { url: service.url, token: TOKEN });
  assert.deepEqual(service.received, []);
});

test("another program on the port gives way to a private service, until Ecolink is back", async (t) => {
  const service = await startService(t);
  const { probe } = service;
  service.probe = (response) => response.end("<html>");
  const onChange = t.mock.fn();
  const locator = locatorOf(t, setupFor(t, service.url), onChange);

  const [first, second] = await Promise.all([locator.search(), locator.search()]);
  assert.notEqual(first.url, service.url);
  assert.notEqual(first.token, TOKEN);
  assert.deepEqual(second, first);
  service.probe = probe;
  assert.equal((await locator.search()).url, service.url);
  assert.equal(onChange.mock.callCount(), 2);
});

test("a service that the user stopped is not started again, and no secret of DSH's is passed on", async (t) => {
  const service = await startService(t);
  service.stop();
  const setup = setupFor(t, service.url, { serviceAutoStart: true });
  writeFileSync(join(setup.installation.home, "dsh", "stopped"), "");
  process.env.DEEPSEEK_API_KEY = "the host's own";

  const { url, token } = await locatorOf(t, setup).search();
  const { environment } = await (await fetch(url)).json();
  assert.equal(environment.ECOLINK_TOKEN, token);
  assert.equal(environment.DEEPSEEK_API_KEY, undefined);
});

test("a mistyped pool is an error, not an empty pool", async (t) => {
  const service = await startService(t);
  service.stop();
  for (const serviceAutoStart of [true, false]) {
    const setup = setupFor(t, service.url, { serviceAutoStart });
    setup.settings.poolPath = join(setup.installation.home, "mistyped.sqlite3");
    await assert.rejects(locatorOf(t, setup).search(), { code: "no_pool" });
  }
});

test("the local token is never paired with another machine's address", (t) => {
  const url = "https://pool.invalid";
  assert.equal(locatorOf(t, setupFor(t, url)).current.token, "");
  assert.equal(locatorOf(t, setupFor(t, url, { serviceToken: "own" })).current.token, "own");
});
