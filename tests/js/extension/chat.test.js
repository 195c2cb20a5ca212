import assert from "node:assert/strict";
import { test } from "node:test";
import { widestGap } from "../../../artifacts/extension/chat/placement.js";
import { responseMayHoldTags } from "../../../artifacts/extension/shared/tag-hints.js";
import { chatHandlers, preview } from "../../../artifacts/extension/worker/chat.js";
import { connectedBrowser, down } from "./browser.js";

const sender = { tab: { id: 7 } };
const stream = (...pieces) => pieces.map((v) => `data: ${JSON.stringify({ v })}\n\n`).join("");
const capture = (raw) => ({ kind: "stream", conversation: "c", raw, capturedAt: "now" });

test("a tag is noticed wherever a stream cuts it", () => {
  const text = 'Noted. <DSM:Memory_Write key="k">';
  for (let cut = 0; cut < text.length; cut += 1) {
    const first = [{ type: "RESPONSE", content: text.slice(0, cut), stage_id: 1 }];
    assert.ok(responseMayHoldTags(stream(first, ...text.slice(cut))));
  }
  assert.ok(!responseMayHoldTags(stream("A memory", " to write")));
});

test("the example in a history's instruction is no tag, but one in its answer is", () => {
  const block = '<ecolink-recall>\nWrite <DSM:memory_write key="k">\n</ecolink-recall>\n\nHello';
  const history = (...texts) => JSON.stringify(texts.map((content) => ({ content })));

  assert.ok(!responseMayHoldTags(history(block, "Hi")));
  assert.ok(responseMayHoldTags(history("What is ecolink-recall?", "<DSM:memory_write>", block)));
});

test("during an outage only an answer that may hold tags is stored", async () => {
  const { ecolink, local } = connectedBrowser();
  ecolink.answer = down;

  await assert.rejects(chatHandlers.capture(capture(stream("Small talk"))));
  const { waiting } = await chatHandlers.capture(capture(stream("<DSM:memory", "_write>")));

  assert.equal(waiting, 1);
  assert.ok(!JSON.stringify([...local]).includes("Small talk"));
});

test("of a paused chat, Ecolink gets an answer's id and nothing else", async () => {
  const { ecolink, local } = connectedBrowser();
  local.set("pausedChats", ["c"]);

  await preview({ conversation: "c", prompt: "Between us" }, sender);
  await chatHandlers.withholdIfOff({ conversation: "c", head: "ids" });
  await chatHandlers.capture(capture(stream("<DSM:memory_write>")));

  assert.deepEqual(
    ecolink.calls.map(({ path, body }) => [path, body]),
    [["/captures/withhold", { conversation: "c", raw: "ids" }]],
  );
});

test("a preview stores nothing", async () => {
  const { ecolink, local, session } = connectedBrowser();
  const before = JSON.stringify([...local, ...session]);

  await preview({ conversation: "c", prompt: "Half a thought" }, sender);

  assert.equal(ecolink.calls[0].body.preview, true);
  assert.equal(JSON.stringify([...local, ...session]), before);
});

test("a new chat's pause outlasts its change of address, but not a return to the front", async () => {
  connectedBrowser().session.set("newChat:7", { isPaused: true });
  const plan = (conversation) => chatHandlers.plan({ conversation, isFirst: true }, sender);

  for (const conversation of ["", "new"]) await chatHandlers.visit({ conversation }, sender);
  assert.equal((await plan("new")).recall, false);

  await chatHandlers.visit({ conversation: "" }, sender);
  assert.equal((await plan("next")).recall, true);
});

test("the strip takes the widest gap between the site's controls", () => {
  const taken = [
    { left: 500, right: 900 },
    { left: -20, right: 60 },
    { left: 40, right: 50 },
  ];

  assert.deepEqual(widestGap(0, 700, taken), { left: 60, width: 440 });
  assert.deepEqual(widestGap(0, 700, []), { left: 0, width: 700 });
});
