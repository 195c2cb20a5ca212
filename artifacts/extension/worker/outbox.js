// What has yet to reach Ecolink. Every item is written down before it is sent, since the browser
// may stop the worker at any moment; Ecolink takes a repeat as nothing new.

import { digest } from "../shared/digest.js";
import { problemOf } from "../shared/messages.js";
import { stored } from "../shared/storage.js";
import { deliver } from "./delivery.js";

/** @import { Item } from "./delivery.js" */
/**
 * The list holds slips, so that it stays small. Each item is stored under its slip's key.
 * @typedef {{key: string, chars: number, failures: number, refusal?: string, isChoice?: boolean}} Slip
 */

const MAX_ITEMS = 200;
const MAX_CHARS = 32_000_000;
const NEARLY_FULL = 0.8;
const MAX_FAILURES = 3;
/** The statuses that blame the item. After any other failure, the next item would fare no better. */
const ITEM_FAULTS = [400, 409, 413, 500];
/** The user's own choices are tiny, and losing one would undo it. They take no room. */
const CHOICES = ["withheld", "filing"];
const RETRY_ALARM = "outbox";

/** @param {Item} item @returns {Promise<"delivered" | "waiting" | "lost">} */
export async function post(item) {
  const text = JSON.stringify(item);
  // Opening an unchanged chat again gives the same history, which needs only one place.
  const key = `outbox:${await digest(item.kind === "history" ? item.raw : text)}`;
  const slip = { key, chars: text.length, failures: 0, isChoice: CHOICES.includes(item.kind) };
  /** @param {Slip[]} slips */
  const holdsIt = (slips) => slips.some((other) => other.key === key);
  /** @param {Slip[]} slips */
  const hasRoom = (slips) => fullness([...slips, slip]) <= 1;

  if (!hasRoom(await readSlips())) await flush();
  const slips = await changeSlips(async (before) => {
    if (holdsIt(before)) return before;
    /** @type {Record<string, unknown>} */
    const news = hasRoom(before) ? { [key]: item } : { lost: (await stored("lost", 0)) + 1 };
    await chrome.storage.local.set(news);
    return hasRoom(before) ? [...before, slip] : before;
  });
  if (!holdsIt(slips)) return "lost";
  await flush();
  return holdsIt(await readSlips()) ? "waiting" : "delivered";
}

/** Send what is waiting, oldest first. An item that keeps being refused is set aside. */
export function flush() {
  return navigator.locks.request("flush", async () => {
    for (const slip of await readSlips()) {
      if (slip.refusal) continue;
      try {
        await deliver(await stored(slip.key, /** @type {any} */ (null)));
        await remove(({ key }) => key === slip.key);
      } catch (error) {
        const { status, code, message } = problemOf(error);
        if (!ITEM_FAULTS.includes(status) && code !== "unexpected") return scheduleRetry();
        const failures = slip.failures + 1;
        const refusal = failures < MAX_FAILURES ? undefined : message;
        await changeSlips((slips) =>
          slips.map((other) => (other.key === slip.key ? { ...slip, failures, refusal } : other)),
        );
      }
    }
  });
}

export async function summary() {
  const slips = await readSlips();
  const refusals = slips.flatMap((slip) => slip.refusal ?? []);
  return {
    waiting: slips.filter((slip) => !slip.refusal && !slip.isChoice).length,
    refusals,
    nearlyFull: fullness(slips) >= NEARLY_FULL,
    lost: await stored("lost", 0),
  };
}

export async function retryRefused() {
  await changeSlips((slips) => slips.map((slip) => ({ ...slip, refusal: undefined })));
  await flush();
}

export function discardRefused() {
  return remove((slip) => Boolean(slip.refusal));
}

export function forgetLost() {
  return chrome.storage.local.remove("lost");
}

/** @param {(slip: Slip) => boolean} isChosen */
function remove(isChosen) {
  return changeSlips((slips) => slips.filter((slip) => !isChosen(slip)));
}

/** @returns {Promise<Slip[]>} */
function readSlips() {
  return stored("outbox", []);
}

/** @param {(slips: Slip[]) => Slip[] | Promise<Slip[]>} change */
function changeSlips(change) {
  return navigator.locks.request("outbox", async () => {
    const before = await readSlips();
    const outbox = await change(before);
    await chrome.storage.local.set({ outbox });
    const kept = new Set(outbox.map((slip) => slip.key));
    await chrome.storage.local.remove(before.flatMap(({ key }) => (kept.has(key) ? [] : key)));
    if (outbox.every((slip) => slip.refusal)) await chrome.alarms.clear(RETRY_ALARM);
    else await scheduleRetry();
    return outbox;
  });
}

/** @param {Slip[]} slips */
function fullness(slips) {
  const counted = slips.filter((slip) => !slip.isChoice);
  const chars = counted.reduce((sum, slip) => sum + slip.chars, 0);
  return Math.max(counted.length / MAX_ITEMS, chars / MAX_CHARS);
}

/** Also after each failure, since alarms may not outlive the browser. */
function scheduleRetry() {
  return chrome.alarms.create(RETRY_ALARM, { periodInMinutes: 0.5 });
}
