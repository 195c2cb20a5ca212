// The strip at the message box is an extension page in a frame. This side follows the box.
//
// The frame has one size whenever the box has text, and is clear while it has nothing to show. So
// the page cannot tell even whether its words have brought up an offer.

import { element } from "../shared/dom.js";
import { t } from "../shared/i18n.js";
import { isAlive } from "../shared/messages.js";
import { freeLineAt, unfolded } from "./placement.js";
import { redrawSoon } from "./redraw.js";
import { composer, openConversation, pageRows, sendButton, textIn, theme } from "./site.js";
import {
  forgetPrepared,
  forgetPress,
  noteChoices,
  notePress,
  noteWords,
  typedMessage,
} from "./typed.js";

const TYPING_PAUSE_MS = 30;
/** Too short for a person to aim at something that has just appeared. */
const CLICK_DELAY_MS = 400;
const SHORTCUT = "KeyM";

/** @typedef {{host: HTMLElement, frame: HTMLIFrameElement, port?: chrome.runtime.Port}} Strip */

/** @type {Strip | null} */
let strip = null;
let isUnfolded = false;
let isComposing = false;
let lastTold = "";
let lastStyle = "";
let typingTimer = 0;
let clickTimer = 0;

export function watchComposer() {
  for (const type of ["input", "compositionend"]) addEventListener(type, onTyping, true);
  for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, onPress, true);
  for (const type of ["resize", "scroll", "transitionend"])
    addEventListener(type, () => typedMessage() && redrawSoon(), true);
  // Unlike `input`, a script cannot cause this one.
  addEventListener("beforeinput", ({ isTrusted }) => isTrusted && words() && forgetPress(), true);
  addEventListener("keydown", enterStripOnShortcut, true);
}

function words() {
  const box = composer();
  return box ? textIn(box).trim() : "";
}

/** @param {Element | undefined} part of the page @param {Event} event */
function isIn(part, { target }) {
  return target instanceof Node && Boolean(part?.contains(target));
}

/** @param {Event} event */
function onTyping(event) {
  if (!isIn(composer(), event)) return;
  // While an input method is open, the box holds its spelling rather than the user's words.
  isComposing = event instanceof InputEvent && event.isComposing;
  followComposer();
}

/** @param {Event} event */
function onPress(event) {
  const box = typedMessage() && event.isTrusted && composer();
  if (!box) return;
  const keys = event instanceof KeyboardEvent ? event : null;
  if (isIn(box, event)) {
    if (keys?.key === "Enter" && !keys.shiftKey && !keys.isComposing) notePress(true);
  } else if (!keys || keys.key === "Enter" || keys.key === " ") {
    notePress(isIn(sendButton(box), event));
  }
}

/** Keep the frame in step with the box: its words, its chat and its place. */
export function followComposer() {
  if (!isAlive()) return;
  noteWords(words());
  const box = composer();
  if (box && !strip?.host.isConnected) strip = openFrame();
  if (!strip) return;
  tellStripSoon();
  place(strip, typedMessage() && box);
}

function tellStripSoon() {
  const news = JSON.stringify(typing());
  if (news === lastTold) return;
  delayClicks();
  clearTimeout(typingTimer);
  lastTold = isComposing ? "" : news;
  if (isComposing) return;
  typingTimer = window.setTimeout(refreshStrip, typedMessage() ? TYPING_PAUSE_MS : 0);
}

/** Also when the words are the same, since the pool or the chat may have changed. */
export function refreshStrip() {
  if (isAlive() && !isComposing) strip?.port?.postMessage(typing());
}

/** @returns {Typing} */
function typing() {
  const lastAnswer = pageRows().findLast(({ answer }) => answer);
  return {
    id: typedMessage()?.id ?? "",
    words: typedMessage()?.words ?? "",
    conversation: openConversation(),
    parentMessageId: lastAnswer?.messageId,
    isNew: !lastAnswer,
    theme: theme(),
  };
}

/** @param {Strip} strip @param {HTMLElement | null} [box] none while it is empty */
function place({ host, frame }, box) {
  const room = box && freeLineAt(box, host);
  const line = room && isUnfolded ? unfolded(room, box) : room;
  frame.togglePopover(Boolean(line));
  const style = line
    ? `margin: 0; padding: 0; border: 0; background: none; color-scheme: ${theme()};
       inset: ${line.top}px auto auto ${line.left}px; width: ${line.width}px; height: ${line.height}px`
    : "";
  if (style === lastStyle) return;
  frame.style.cssText = lastStyle = style;
  delayClicks();
}

/** The page decides where the box is, and could bring an offer under a click meant for itself. */
function delayClicks() {
  strip?.frame.style.setProperty("pointer-events", "none");
  clearTimeout(clickTimer);
  clickTimer = window.setTimeout(
    () => strip?.frame.style.setProperty("pointer-events", "auto"),
    CLICK_DELAY_MS,
  );
}

function openFrame() {
  // Only this frame knows the name, so a strip that the page opens for itself stays empty.
  const name = crypto.randomUUID();
  const src = chrome.runtime.getURL(`strip/strip.html#${name}`);
  // A popover is in the top layer, where the page's opacity and transforms do not reach.
  const frame = element("iframe", { src, title: t("stripTitle"), popover: "manual" });
  const host = element("div", { id: "ecolink-strip" });
  host.attachShadow({ mode: "closed" }).append(frame);
  document.documentElement.append(host);
  new MutationObserver(redrawSoon).observe(document.body, { attributes: true });
  [isUnfolded, lastStyle] = [false, ""];
  // The page's zoom reaches the top layer too.
  new ResizeObserver(delayClicks).observe(frame, { box: "device-pixel-content-box" });
  /** @type {Strip} */
  const opened = { host, frame };

  chrome.runtime.onConnect.addListener(function accept(port) {
    if (port.name !== name) return;
    chrome.runtime.onConnect.removeListener(accept);
    opened.port = port;
    port.onMessage.addListener(takeFromFrame);
    port.onDisconnect.addListener(() => {
      opened.port = undefined;
      host.remove();
      forgetPrepared();
    });
    refreshStrip();
  });
  return opened;
}

/** @param {FromStrip} message */
function takeFromFrame(message) {
  switch (message.type) {
    case "choices":
      return noteChoices(message.id, message.choices);
    case "unfold":
      isUnfolded = message.isUnfolded;
      return followComposer();
    case "sight":
      return delayClicks();
    case "leave":
      return composer()?.focus();
  }
}

/** @param {KeyboardEvent} event */
function enterStripOnShortcut(event) {
  const { isTrusted, code, altKey, ctrlKey, metaKey } = event;
  if (!isTrusted || code !== SHORTCUT || !altKey || ctrlKey || metaKey) return;
  if (!isIn(composer(), event) || !typedMessage()) return;
  event.preventDefault();
  strip?.frame.focus();
}
