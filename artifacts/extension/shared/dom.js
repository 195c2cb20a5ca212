import { problemOf } from "./messages.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {...Child} children
 */
export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * A button that only a person can press: the page's scripts can reach it, but not fake a click.
 * A double click presses it once.
 * @param {string} label
 * @param {string} className
 * @param {() => unknown} action
 */
export function button(label, className, action) {
  const made = element("button", { type: "button", className }, label);
  let isBusy = false;
  made.addEventListener("click", async ({ isTrusted, detail }) => {
    if (!isTrusted || detail > 1 || isBusy) return;
    isBusy = true;
    try {
      await action();
    } finally {
      isBusy = false;
    }
  });
  return made;
}

/** @param {string} id @returns {any} */
export function byId(id) {
  return document.getElementById(id);
}

/** Show a text in an element, which is hidden while it has none. @param {string} id */
export function say(id, text = "") {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

/** Show one of the page's screens, and hide the others. @param {string} id */
export function showOnly(id) {
  for (const screen of document.querySelectorAll(".screen")) {
    screen.toggleAttribute("hidden", screen.id !== id);
  }
}

/** Do something for the user, and say why if it fails. @param {() => unknown} action */
export async function attempt(action) {
  say("problem");
  try {
    await action();
  } catch (error) {
    say("problem", problemOf(error).message);
  }
}
