// Passing answers that may hold memory tags to the service, by way of a folder on disk.
// A file leaves the folder only when the service has dealt with it, so an outage loses nothing.
import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { textOf } from "./log.js";
import { whereabouts } from "./workspace.js";

/** @import { Context, Session, Untyped } from "./types.js" */

const RETRY_MS = 15_000;
// Sending these again could never succeed.
const REFUSED_FOR_GOOD = [400, 413];
const NOT_WRITING = 503;

export class Harvest {
  /** Settles when the folder has been gone through. */
  underWay = Promise.resolve();
  #count = 0;

  /** @param {import("./service.js").Service} service @param {string} folder */
  constructor(service, folder) {
    this.service = service;
    this.folder = folder;
  }

  /** @param {Context} ctx */
  mount(ctx) {
    ctx.on("session/event", (/** @type {Session} */ session, /** @type {Untyped} */ event) => {
      // A subagent answers another model, whose words are not the user's.
      const isForUser = event.type === "assistant/message" && session.header.origin !== "subagent";
      if (isForUser && !event.data.interrupted) this.#take(session, event);
    });
    ctx.effect(() => this.service.onChange(() => this.#drain()));
    ctx.effect(() => {
      const timer = setInterval(() => this.#drain(), RETRY_MS).unref();
      return () => clearInterval(timer);
    });
    this.#drain();
  }

  /** @param {Session} session @param {Untyped} event */
  #take(session, { time, data }) {
    const text = textOf(data.message);
    // The service reads the tags. This only keeps other answers off the disk.
    if (!/memory_write/i.test(text)) return;
    const body = {
      ...whereabouts(session),
      messageId: data.message.id,
      time: new Date(time).toISOString(),
      text: text.toWellFormed().replaceAll("\0", "\ufffd"),
    };
    try {
      this.#keep(body);
      this.#drain();
    } catch {
      // The disk is full, but the service may be on another.
      this.underWay = this.underWay.then(() => this.service.call("harvest", body)).catch(() => {});
    }
  }

  /** Written at once, since the host does not wait for listeners. @param {object} body */
  #keep(body) {
    const order = `${Date.now()}-${String(this.#count++).padStart(6, "0")}`;
    const file = join(this.folder, `${order}-${randomUUID()}`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify(body), { mode: 0o600, flush: true });
    renameSync(file, `${file}.json`);
  }

  #drain() {
    this.underWay = this.underWay.then(() => this.#sendAll()).catch(() => {});
  }

  /** Oldest first. Another host may send the same file: the service counts a message once. */
  async #sendAll() {
    const names = (await readdir(this.folder)).filter((name) => name.endsWith(".json")).sort();
    for (const file of names.map((name) => join(this.folder, name))) {
      const body = await readFile(file, "utf8")
        .then(JSON.parse)
        .catch(() => undefined);
      if (!body) continue;
      const { status } = await this.service.request("POST", "/bridge/harvest", { body });
      if (status === NOT_WRITING) return;
      // Any other failure keeps this file, and holds up none behind it.
      if (status < 300 || REFUSED_FOR_GOOD.includes(status)) await rm(file, { force: true });
    }
  }
}
