// Where calls go: to the service, started if need be, or else to a private read-only one.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Unavailable } from "./problems.js";
import { START_LIMIT_MS, startPrivate, startService } from "./processes.js";

/** @import { Endpoint, Installation, Settings, Untyped } from "./types.js" */

const PROBE_MS = 1500;
const WATCH_MS = 2000;
// After a start that failed, so that a broken installation does not slow every step.
const RESTART_AFTER_MS = 60_000;

export class Locator {
  /** True while a process is being started because nothing listens on the service's port. */
  starting = false;
  /** @type {import("./processes.js").PrivateService | undefined} */
  #private;
  /** @type {Promise<Endpoint> | undefined} */
  #search;
  #failedAt = { service: -Infinity, private: -Infinity };
  #closed = false;
  #watch;
  #isLocal;

  /** @param {Installation} installation @param {Settings} settings @param {() => void} onChange */
  constructor(installation, settings, onChange) {
    this.installation = installation;
    this.settings = settings;
    this.onChange = onChange;
    const { protocol, hostname } = new URL(settings.serviceUrl);
    this.#isLocal = protocol === "http:" && /^(127\.0\.0\.1|localhost|\[::1])$/.test(hostname);
    this.#watch = setInterval(() => this.#private && this.search().catch(() => {}), WATCH_MS);
    this.#watch.unref();
  }

  /** Where the last search ended, or before any, the service. @returns {Endpoint} */
  get current() {
    const { url, token } = this.#private ?? { url: this.settings.serviceUrl, token: this.#token() };
    return { url, token };
  }

  /** Look afresh. Callers that ask at the same time share one search. */
  search() {
    this.#search ??= this.#find().finally(() => {
      this.#search = undefined;
      this.starting = false;
    });
    return this.#search;
  }

  close() {
    this.#closed = true;
    clearInterval(this.#watch);
    this.#private?.stop();
  }

  /** The local token never leaves this machine. */
  #token() {
    if (this.settings.serviceToken || !this.#isLocal) return this.settings.serviceToken;
    try {
      return readFileSync(join(this.installation.home, "token"), "utf8").trim();
    } catch {
      return "";
    }
  }

  async #find() {
    if (!this.#isLocal || this.#closed) return this.current;
    let state = await this.#probe(PROBE_MS);
    this.starting = state === "absent";
    const isWanted = state === "absent" && this.settings.serviceAutoStart && !this.#wasStopped();
    if (isWanted && this.#mayStart("service")) state = await this.#startService();
    if (state === "up") this.#usePrivate(undefined);
    else if (!this.#private) await this.#startPrivate();
    return this.current;
  }

  /**
   * Asked without the token, since another program may hold the port.
   * @param {number} patience
   * @returns {Promise<"up" | "absent" | "unusable">}
   */
  async #probe(patience) {
    try {
      const signal = AbortSignal.timeout(patience);
      const response = await fetch(`${this.settings.serviceUrl}/api/v1/status`, { signal });
      const body = /** @type {Untyped} */ (await response.json());
      return body.error.code === "unauthorized" ? "up" : "unusable";
    } catch (error) {
      const code = /** @type {Untyped} */ (error).cause?.code;
      // A reset comes from a service that is stopping.
      return ["ECONNREFUSED", "ECONNRESET", "UND_ERR_SOCKET"].includes(code)
        ? "absent"
        : "unusable";
    }
  }

  /** Whether `ecolink stop` has been run since this host started, and no `serve` after it. */
  #wasStopped() {
    const note = statSync(join(this.installation.home, "dsh", "stopped"), {
      throwIfNoEntry: false,
    });
    return note !== undefined && note.mtimeMs > performance.timeOrigin;
  }

  /** @param {"service" | "private"} which */
  #mayStart(which) {
    return !this.#closed && performance.now() - this.#failedAt[which] > RESTART_AFTER_MS;
  }

  async #startService() {
    let running = true;
    startService(this.installation, this.settings).then(() => {
      running = false;
    });
    const deadline = performance.now() + START_LIMIT_MS;
    while (!this.#closed) {
      // One more look after it has ended: another host's service may have taken the port.
      const isLast = !running || performance.now() > deadline;
      const state = await this.#probe(START_LIMIT_MS / 4);
      if (state === "up") return state;
      if (isLast) break;
      await pause(50);
    }
    this.#failedAt.service = performance.now();
    return "unusable";
  }

  async #startPrivate() {
    if (!this.#mayStart("private")) throw new Unavailable("cannot_start");
    const started = await startPrivate(this.installation, this.settings).catch((error) => {
      if (error.code === "cannot_start") this.#failedAt.private = performance.now();
      throw error;
    });
    started.ended.then(() => this.#private === started && this.#usePrivate(undefined));
    if (this.#closed) started.stop();
    else this.#usePrivate(started);
  }

  /** @param {import("./processes.js").PrivateService | undefined} service */
  #usePrivate(service) {
    if (service === this.#private) return;
    this.#private?.stop();
    this.#private = service;
    this.onChange();
  }
}
