// The strip at the message box is an extension page in a frame. This side follows what the user
// types, and keeps what they chose there until the message leaves.
//
// The frame has one size whenever the box has text, and is clear while it has nothing to show. So
// the page cannot tell even whether its words have brought up an offer.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { isAlive } from "../shared/messages.js";
import { freeLineAt, unfolded } from "./placement.js";
import { redrawSoon } from "./redraw.js";
import { composer, openConversation, pageRows, theme } from "./site.js";

const TYPING_PAUSE_MS = 50;
const SHORTCUT = "KeyM";

/** One message, from its first character until the box is empty again.
 * @typedef {{id: string, words: string, choices?: StripChoices}} Typed */

/** @type {Typed | null} */
let typed = null;
/** The site empties its box a moment before the request leaves. @type {Typed | null} */
let submitted = null;
/** @type {{host: HTMLElement, frame: HTMLIFrameElement, port?: chrome.runtime.Port} | null} */
let strip = null;
let isUnfolded = false;
let isComposing = false;
let lastTold = "";
let timer = 0;

export function watchComposer() {
  /** @param {Event} event */
  function onTyping(event) {
    if (event.target !== composer()) return;
    // While an input method is open, the box holds its spelling rather than the user's words.
    isComposing = event instanceof InputEvent && event.isComposing;
    // The user has emptied it, so there is no message on its way.
    if (event.isTrusted && !composer()?.value.trim()) typed = null;
    followComposer();
  }
  for (const type of ["input", "compositionend"]) document.addEventListener(type, onTyping, true);
  for (const type of ["resize", "scroll"])
    addEventListener(type, () => typed && redrawSoon(), true);
  document.addEventListener("keydown", enterStripOnShortcut, true);
}

/** Keep the frame in step with the box: its words, its place and its chat. */
export function followComposer() {
  if (!isAlive()) return;
  const box = composer();
  const words = box?.value.trim() ?? "";
  if (words) typed = Object.assign(typed ?? { id: crypto.randomUUID() }, { words });
  else if (typed) [submitted, typed] = [typed, null];
  if (box) strip ??= openFrame();
  if (!strip) return;

  const room = box && typed && freeLineAt(box, strip.host);
  const line = room && isUnfolded ? unfolded(room, box) : room;
  strip.frame.style.cssText = line
    ? `position: fixed; z-index: 9999; border: 0; color-scheme: ${theme()}; top: ${line.top}px;
       left: ${line.left}px; width: ${line.width}px; height: ${line.height}px`
    : "display: none";
  const news = JSON.stringify(typing());
  if (news === lastTold) return;
  clearTimeout(timer);
  lastTold = isComposing ? "" : news;
  if (!isComposing) timer = window.setTimeout(refreshStrip, typed ? TYPING_PAUSE_MS : 0);
}

/** Also when the words are the same, since the pool or the chat may have changed. */
export function refreshStrip() {
  if (isAlive() && !isComposing) strip?.port?.postMessage(typing());
}

/** @returns {Typing} */
function typing() {
  const lastAnswer = pageRows().findLast(({ answer }) => answer);
  return {
    id: typed?.id ?? "",
    words: typed?.words ?? "",
    conversation: openConversation(),
    parentMessageId: lastAnswer?.messageId,
    isNew: !lastAnswer,
    theme: theme(),
  };
}

/**
 * What the user chose for a message that is leaving. `prepared` is there if the strip had caught up.
 * @param {string} prompt @param {string} conversation @param {boolean} isFirst
 * @returns {Partial<RecallRequest> & {prepared?: Recalled, heldBackPrivate?: boolean}}
 */
export function takeChoices(prompt, conversation, isFirst) {
  followComposer();
  // Another extension may have added to the words.
  const [message] = [typed, submitted]
    .flatMap((it) => (it && prompt.includes(it.words) ? it : []))
    .toSorted((a, b) => b.words.length - a.words.length);
  if (!message?.choices || !isAlive()) return {};
  const { picks, exclude, project, prepared, shownFor } = message.choices;
  const isCaughtUp =
    shownFor.words === message.words &&
    (shownFor.conversation === conversation || (isFirst && !shownFor.conversation));
  // If the site sends it again, the switches may have changed since.
  if (message === submitted) message.choices.prepared = undefined;
  if (isCaughtUp && prepared && prompt.trim() === message.words) {
    return {
      prepared: { ...prepared, prompt: prompt.replace(message.words, () => prepared.prompt) },
    };
  }
  // A private memory was picked for the words that the strip showed, and for no others.
  const allowed = picks.filter((row) => isCaughtUp || !row.private);
  const include = allowed.map(({ ref, offset, limit }) => ({ ref, offset, limit }));
  return { include, exclude, project, heldBackPrivate: allowed.length < picks.length };
}

function openFrame() {
  // Only this frame knows the name, so a strip that the page opens for itself stays empty.
  const name = crypto.randomUUID();
  const src = chrome.runtime.getURL(`strip/strip.html#${name}`);
  const frame = element("iframe", { src, title: t("stripTitle") });
  const host = element("div", { id: "ecolink-strip" });
  host.attachShadow({ mode: "closed" }).append(frame);
  document.documentElement.append(host);
  new MutationObserver(redrawSoon).observe(document.body, { attributes: true });

  chrome.runtime.onConnect.addListener(function accept(port) {
    if (port.name !== name || !strip) return;
    chrome.runtime.onConnect.removeListener(accept);
    strip.port = port;
    port.onMessage.addListener(takeFromFrame);
    port.onDisconnect.addListener(() => {
      host.remove();
      strip = null;
      isUnfolded = false;
      if (typed?.choices) typed.choices.prepared = undefined;
    });
    refreshStrip();
  });
  return { host, frame };
}

/** @param {FromStrip} message */
function takeFromFrame(message) {
  if (message.type === "leave") return composer()?.focus();
  if (message.type === "unfold") {
    isUnfolded = message.isUnfolded;
    return followComposer();
  }
  const chosenFor = [typed, submitted].find((it) => it?.id === message.id);
  // What the strip prepares after Enter is not what the user saw.
  if (chosenFor && (chosenFor === typed || !message.choices.prepared)) {
    chosenFor.choices = message.choices;
  }
}

/** @param {KeyboardEvent} event */
function enterStripOnShortcut(event) {
  const { isTrusted, code, altKey, ctrlKey, metaKey, target } = event;
  if (!isTrusted || code !== SHORTCUT || !altKey || ctrlKey || metaKey) return;
  if (target !== composer() || !typed) return;
  event.preventDefault();
  strip?.frame.focus();
}
