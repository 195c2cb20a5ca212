// What DSH lends to the panel. Its `require` reaches classic scripts only, so client.js hands it
// over here before it imports any other module.

import { MESSAGES } from "./messages.js";

/** @import { ClientContext, Primitives, Require } from "./host-types.js" */

const NAMESPACE = "ecolink-panel";

/** @type {typeof import("react")} */
export let React;
/** @type {typeof import("react").createElement} */
export let h;
/** @type {Primitives} */
export let ui;
/** @type {ClientContext["locale"]} */
export let locale;

/**
 * @param {Require} require
 * @param {ClientContext} ctx
 */
export function connect(require, ctx) {
  React = require("react");
  h = React.createElement;
  ui = require("@deepseek-ai/dsh-client-ui-primitives");
  locale = ctx.locale;
  /** @param {0 | 1} column */
  const table = (column) =>
    Object.fromEntries(Object.entries(MESSAGES).map(([key, texts]) => [key, texts[column]]));
  ctx.effect(() => locale.register(NAMESPACE, { en: table(0), zh: table(1) }));
}

/** @param {ClientContext} ctx */
export function addStyles(ctx) {
  const link = document.createElement("link");
  link.rel = "stylesheet";
  link.href = new URL("panel.css", import.meta.url).href;
  ctx.effect(() => {
    document.head.append(link);
    return () => link.remove();
  });
  return new Promise((onload, onerror) => Object.assign(link, { onload, onerror }));
}

export const language = () => locale.getSnapshot().active;

/**
 * A message in DSH's language. Keys that the panel lacks come from DSH's common words.
 * @param {keyof typeof MESSAGES | import("./host-types.js").CommonWord} key
 * @param {Record<string, string | number>} [values]
 */
export function t(key, values = {}) {
  const singular = values.count === 1 && `${key}.one` in MESSAGES;
  const written = Object.entries(values).map(([name, value]) => [
    name,
    value.toLocaleString(language()),
  ]);
  return locale.bind(NAMESPACE)(singular ? `${key}.one` : key, Object.fromEntries(written));
}

/**
 * @param {string | null} timestamp
 * @param {{ time?: boolean }} [options]
 */
export function dateOf(timestamp, { time = false } = {}) {
  if (!timestamp) return "";
  const timeStyle = time ? "short" : undefined;
  return new Date(timestamp).toLocaleString(language(), { dateStyle: "medium", timeStyle });
}
