// News of changes, from the plugin's event stream and from the panel's own writes.

import { routeUrl } from "./route-client.js";

/** @typedef {"entry" | "pool" | "suggestion" | "snapshot"} Topic */

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

export class Feed {
  /** @type {Set<{ topics: Topic[], listener: () => void }>} */
  #subscriptions = new Set();

  /**
   * @param {Topic[]} topics
   * @param {() => void} listener Also called on every refresh, whatever the topics.
   */
  subscribe(topics, listener) {
    const subscription = { topics, listener };
    this.#subscriptions.add(subscription);
    return () => void this.#subscriptions.delete(subscription);
  }

  /** @param {Topic} [topic] Without one, anything may have changed. */
  announce(topic) {
    for (const { topics, listener } of this.#subscriptions) {
      if (!topic || topics.includes(topic)) listener();
    }
  }

  /**
   * Follow the stream until the returned function is called. Every connection starts with a
   * refresh, which is how the panel catches up on what it missed.
   * @param {string} conversation
   */
  follow(conversation) {
    /** @type {EventSource | undefined} */
    let stream;
    let timer = 0;
    let delay = FIRST_RETRY_MS;
    const stop = () => {
      clearTimeout(timer);
      stream?.close();
    };
    const start = () => {
      stop();
      // A browser allows six connections to DSH over all its tabs, and a stream holds one.
      if (document.hidden) return;
      stream = new EventSource(routeUrl("events", { conversation }));
      stream.onmessage = (message) => {
        delay = FIRST_RETRY_MS;
        this.announce(JSON.parse(message.data).topic);
      };
      // EventSource would retry by itself, but gives up for good on any HTTP error.
      stream.onerror = () => {
        stop();
        if (delay === FIRST_RETRY_MS) this.announce();
        timer = setTimeout(start, delay);
        delay = Math.min(delay * 2, LAST_RETRY_MS);
      };
    };
    start();
    document.addEventListener("visibilitychange", start);
    return () => {
      document.removeEventListener("visibilitychange", start);
      stop();
    };
  }
}
