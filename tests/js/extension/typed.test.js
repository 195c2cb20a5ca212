import assert from "node:assert/strict";
import { test } from "node:test";
import * as typed from "../../../artifacts/extension/chat/typed.js";

const request = { conversation: "c", prompt: "Where is it?", parentMessageId: 4 };
const secret = { ref: "secret", private: true };

function typeAndPick(picks = [secret]) {
  typed.noteWords("");
  typed.noteWords(request.prompt);
  choose(picks);
}

function choose(picks) {
  typed.noteChoices(typed.typedMessage().id, {
    picks,
    exclude: [{ ref: "removed" }],
    shownFor: { words: request.prompt, conversation: "c", parentMessageId: 4 },
    prepared: { prompt: `secret\n\n${request.prompt}` },
  });
}

function givesPick(changes) {
  return JSON.stringify(typed.takeChoices({ ...request, ...changes })).includes("secret");
}

test("without a real press a pick stays back, and a removal holds", () => {
  typeAndPick();
  typed.noteWords("");

  assert.ok(!givesPick());
  assert.deepEqual(typed.takeChoices(request).exclude, [{ ref: "removed" }]);
});

test("a click on an unknown control sends only if the box is then emptied", () => {
  typeAndPick();
  typed.notePress(false);
  assert.ok(!givesPick());

  typed.noteWords("");
  assert.ok(givesPick());
});

test("a press does not send what is picked after it", () => {
  typeAndPick([]);
  typed.notePress(true);
  choose([secret]);

  assert.ok(!givesPick());
});

test("a pick goes again with a repeat of its request, but with no other", () => {
  typeAndPick();
  typed.notePress(true);
  typed.noteWords("");

  assert.ok(givesPick());
  assert.ok(givesPick());
  assert.ok(!givesPick({ prompt: `Suggested: ${request.prompt}`, parentMessageId: 6 }));
});

test("what was prepared for an earlier point of the chat is recalled anew, with the picks", () => {
  typeAndPick();
  typed.notePress(true);

  const { prepared, include } = typed.takeChoices({ ...request, parentMessageId: 20 });

  assert.deepEqual([prepared, include.map(({ ref }) => ref)], [undefined, ["secret"]]);
});
