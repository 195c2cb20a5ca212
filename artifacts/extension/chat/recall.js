// What is added to a message as it leaves, and keeping that out of the user's own words.

import { t } from "../shared/i18n.js";
import { askWorker, isAlive } from "../shared/messages.js";
import { showNotice } from "../shared/notice.js";
import { tellHook } from "./hook-channel.js";
import { redrawSoon } from "./redraw.js";
import { followComposer } from "./strip-frame.js";
import { takeChoices } from "./typed.js";

/** @import { PageRow } from "./site.js" */

/**
 * A message that the site set out to send from this tab.
 * @typedef {object} Outgoing
 * @property {RecallRequest} request
 * @property {Promise<Plan | null>} planned
 * @property {Plan | null} [plan]
 * @property {Recalled | null} [recalled]
 * @property {HeldBack} [heldBack]
 * @property {boolean} [hasDeparted]
 * @property {boolean} [wasRecalled] false if the hook had stopped waiting
 */

const BLOCK = /<ecolink-recall>[\r\n]+(.*?)[\r\n]+<\/ecolink-recall>[\r\n]*/s;

/** By the hook's ticket, oldest first. @type {Map<string, Outgoing>} */
const outgoing = new Map();
let hasWarnedOfOriginal = false;

/** The page can forge this message, so nothing but these fields is taken from it.
 * @param {RecallRequest & {ticket: string}} message */
export async function recall({ ticket, conversation, prompt, parentMessageId, editedMessageId }) {
  const request = { conversation, prompt, parentMessageId, editedMessageId };
  const isFirst = !parentMessageId && !editedMessageId;
  followComposer();
  const { prepared, heldBack, ...choices } =
    editedMessageId || !isAlive() ? {} : takeChoices(request);
  const planned = askWorker("plan", { conversation, isFirst }).catch(() => null);
  /** @type {Outgoing} */
  const message = { request, planned, heldBack, recalled: prepared };
  outgoing.set(ticket, message);
  message.recalled ??= await recallNow(ticket, message, choices);
  tellHook({ type: "recalled", ticket, prompt: message.recalled?.prompt ?? null });
}

/** For a message that the strip had not caught up with.
 * @param {string} ticket @param {Outgoing} message @param {Partial<RecallRequest>} choices
 * @returns {Promise<Recalled | null>} */
async function recallNow(ticket, { request, planned }, choices) {
  const plan = await planned;
  if (!plan?.recall && !plan?.harvest) return null;
  if (plan.instruction && !findBlock(request.prompt)) {
    tellHook({ type: "fallback", ticket, prompt: plan.instruction + request.prompt });
  }
  return askWorker("recall", {
    ...request,
    ...(plan.recall && { ...choices, project: choices.project ?? plan.project }),
    recall: plan.recall,
    instruction: plan.harvest,
  }).catch(() => null);
}

/** @param {{ticket?: string, wasRecalled: boolean}} news */
export async function noteDeparture({ ticket = "", wasRecalled }) {
  const message = outgoing.get(ticket);
  if (!message) return;
  Object.assign(message, { hasDeparted: true, wasRecalled });
  message.plan = await message.planned;
  redrawSoon();
  if (message.recalled) noteOriginal(message.recalled);
}

/** @param {Recalled} recalled */
function noteOriginal({ originalActive }) {
  askWorker("noteOriginal", { originalActive }).catch(() => {});
  if (!originalActive || hasWarnedOfOriginal) return;
  hasWarnedOfOriginal = true;
  showNotice(t("originalActive"), { label: t("gotIt") });
}

/** Resolves once the user's choices for a new chat have been tied to its id. */
export function allPlanned() {
  return Promise.all(Array.from(outgoing.values(), ({ planned }) => planned));
}

/** A reply that came too late was never sent, and is never confirmed. @param {string} [ticket] */
export function recallIdOf(ticket = "") {
  const message = outgoing.get(ticket);
  return message?.wasRecalled ? message.recalled?.id : undefined;
}

/** Ecolink's block in a message that came back from the site. @param {string} text */
export function findBlock(text) {
  const found = BLOCK.exec(text);
  if (!found) return null;
  /** @type {import("./page-text.js").Span} */
  const span = [found.index, found.index + found[0].length];
  return { span, added: found[1] };
}

/**
 * What went out with messages sent from this tab, whose bubbles hold only what the user typed.
 * Where the user said the same twice, the later message goes to the later bubble.
 * @param {string} conversation @param {{row: PageRow, text: string}[]} bubbles
 */
export function departuresShownIn(conversation, bubbles) {
  const unplaced = [...outgoing.values()].filter(
    (it) => it.hasDeparted && it.request.conversation === conversation,
  );
  /** @type {Map<Element, Departure>} */
  const placed = new Map();
  for (const { row, text } of bubbles.toReversed()) {
    const index = unplaced.findLastIndex(
      ({ request }) =>
        request.prompt.trim() === text.trim() &&
        (row.messageId ?? Infinity) > (request.parentMessageId ?? 0),
    );
    if (index >= 0) placed.set(row.box, departureOf(unplaced.splice(index, 1)[0]));
  }
  return placed;
}

/** @param {Outgoing} message @returns {Departure} */
function departureOf({ recalled, plan, wasRecalled, heldBack }) {
  if (!wasRecalled || !recalled) return { block: plan?.instruction, wasMissed: plan?.recall };
  const { block, items, leftOut } = recalled;
  return { block, count: items.length, leftOut, heldBack: plan?.recall ? heldBack : undefined };
}
