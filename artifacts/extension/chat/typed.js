// The message that the user is typing, and what they chose for it in the strip, until it leaves.
//
// Any of the page's scripts can claim that a message is leaving, and read what is added to it. So
// picks are given out only once a real key or click has sent the message.

/** How long after a click the site may take to empty its box, if that click sent the message. */
const SEND_DELAY_MS = 3000;

/**
 * One message, from its first character until the box is empty again.
 * @typedef {object} Typed
 * @property {string} id
 * @property {string} words
 * @property {StripChoices} [choices]
 * @property {Press} [press] the user's last, unless they have typed or picked since
 */
/**
 * @typedef {object} Press
 * @property {number} at
 * @property {boolean} hasSent
 * @property {string} [request] the one that it turned out to send
 */

/** @type {Typed | null} */
let typed = null;
/** The site empties its box a moment before the request leaves. @type {Typed | null} */
let submitted = null;

/** @param {string} words what the box now holds */
export function noteWords(words) {
  if (words) {
    typed = Object.assign(typed ?? { id: crypto.randomUUID() }, { words });
  } else if (typed) {
    if (typed.press) typed.press.hasSent ||= Date.now() - typed.press.at < SEND_DELAY_MS;
    [submitted, typed] = [typed, null];
  }
}

export function typedMessage() {
  return typed;
}

/** A real key or click. @param {boolean} sends false if only the emptying of the box can tell */
export function notePress(sends) {
  if (typed && (sends || !typed.press?.hasSent)) typed.press = { at: Date.now(), hasSent: sends };
}

export function forgetPress() {
  if (typed) typed.press = undefined;
}

/** @param {string} id @param {StripChoices} choices */
export function noteChoices(id, choices) {
  if (typed?.id === id) {
    if (choices.picks.length > (typed.choices?.picks.length ?? 0)) forgetPress();
    typed.choices = choices;
  } else if (submitted?.id === id && !choices.prepared) {
    // What the strip prepares after Enter is not what the user saw.
    submitted.choices = choices;
  }
}

export function forgetPrepared() {
  if (typed?.choices) typed.choices.prepared = undefined;
}

/**
 * What the user chose for a message that is leaving. `prepared` is there if the strip had caught up.
 * @param {RecallRequest} request
 * @returns {Partial<RecallRequest> & {prepared?: Recalled, heldBack?: HeldBack}}
 */
export function takeChoices(request) {
  const { prompt, conversation, parentMessageId } = request;
  const message = messageIn(prompt);
  if (!message?.choices) return {};
  const { picks, exclude, project, prepared, shownFor } = message.choices;
  if (picks.length && !hasSent(message.press, request)) {
    return { exclude, project, heldBack: "picksHeldBack" };
  }
  const isCaughtUp =
    shownFor.words === message.words &&
    (shownFor.conversation ? shownFor.conversation === conversation : !parentMessageId);
  // The last answer on the page is not the chat's last, if the user has scrolled up.
  const isSameBranch = !shownFor.parentMessageId || shownFor.parentMessageId === parentMessageId;
  // If the site sends it again, the switches may have changed since.
  if (message === submitted) message.choices.prepared = undefined;
  if (prepared && isCaughtUp && isSameBranch && prompt.trim() === message.words) {
    return {
      prepared: { ...prepared, prompt: prompt.replace(message.words, () => prepared.prompt) },
    };
  }
  // A private memory was picked for the words that the strip showed, and for no others.
  const allowed = picks.filter((row) => isCaughtUp || !row.private);
  const include = allowed.map(({ ref, offset, limit }) => ({ ref, offset, limit }));
  const heldBack = allowed.length < picks.length ? "privateHeldBack" : undefined;
  return { include, exclude, project, heldBack };
}

/** The site may space the words differently, and another extension add to them.
 * @param {string} prompt */
function messageIn(prompt) {
  const unspaced = (/** @type {string} */ text) => text.replace(/\s+/g, "");
  return [typed, submitted]
    .flatMap((it) => (it && unspaced(prompt).includes(unspaced(it.words)) ? it : []))
    .toSorted((a, b) => b.words.length - a.words.length)
    .at(0);
}

/** One press sends one request, which the site may repeat.
 * @param {Press | undefined} press @param {RecallRequest} request */
function hasSent(press, request) {
  if (!press?.hasSent) return false;
  press.request ??= JSON.stringify(request);
  return press.request === JSON.stringify(request);
}
