import assert from "node:assert/strict";
import { test } from "node:test";
import * as outbox from "../../../artifacts/extension/worker/outbox.js";
import { connectedBrowser, down } from "./browser.js";

const selection = (content) => ({ kind: "selection", content });
const accepted = () => [201, {}];
const storedItems = (local) => [...local.keys()].filter((key) => key.startsWith("outbox:"));

test("items wait through an outage, go in order, and leave nothing behind", async () => {
  const { ecolink, alarms, local } = connectedBrowser();
  ecolink.answer = down;
  for (const text of ["one", "two", "one"]) {
    assert.equal(await outbox.post(selection(text)), "waiting");
  }
  assert.equal(alarms.size, 1);

  ecolink.answer = accepted;
  await outbox.flush();

  assert.deepEqual(
    ecolink.calls.map(({ body }) => body.content),
    ["one", "two"],
  );
  assert.deepEqual([storedItems(local), alarms.size], [[], 0]);
});

test("an item that is refused three times is set aside, and blocks no other", async () => {
  const { ecolink } = connectedBrowser();
  const refusal = [400, { error: { code: "invalid", message: "No." } }];
  ecolink.answer = ({ body }) => (body.content === "bad" ? refusal : accepted());

  await outbox.post(selection("bad"));
  for (const text of ["one", "two", "three"]) {
    assert.equal(await outbox.post(selection(text)), "delivered");
  }

  assert.equal(ecolink.calls.filter(({ body }) => body.content === "bad").length, 3);
  assert.deepEqual((await outbox.summary()).refusals, ["No."]);
});

test("a full outbox keeps what it has, counts the rest, and still takes a choice", async () => {
  const { ecolink } = connectedBrowser();
  ecolink.answer = down;
  for (let number = 0; number < 200; number += 1) await outbox.post(selection(`${number}`));

  assert.equal(await outbox.post(selection("one too many")), "lost");
  assert.equal(await outbox.post({ kind: "withheld", conversation: "c", raw: "x" }), "waiting");

  assert.deepEqual(await outbox.summary(), {
    waiting: 200,
    refusals: [],
    nearlyFull: true,
    lost: 1,
  });
});
