// The client of Ecolink's REST API.
import { Locator } from "./locator.js";
import { languageOf, Unavailable } from "./problems.js";

/** @import { Endpoint, Installation, Reply, RequestOptions, Settings, Untyped } from "./types.js" */
/** @typedef {(endpoint: Endpoint, until?: AbortSignal) => Promise<Reply>} Send */

const PATIENCE_MS = 20_000;
// A call that has taken this long starts a check that the service still answers at all.
const SUSPICION_MS = 700;
// Failures to connect. After any other, the service may have got the request.
const NEVER_SENT = /^(ECONNREFUSED|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN)$|CONNECT_TIMEOUT|CERT/;

export class Service {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** @type {Locator | Unavailable} */
  #locator;

  /**
   * @param {{installation: Installation, settings: Settings} | Unavailable} setup
   *   A problem stands in for the setup that it prevents: every call then reports it.
   * @param {import("./types.js").Language} language
   * @param {string} [program] how the user runs Ecolink's commands
   */
  constructor(setup, language, program = "ecolink") {
    this.language = language;
    this.program = program;
    this.#locator =
      setup instanceof Unavailable
        ? setup
        : new Locator(setup.installation, setup.settings, () => {
            for (const listener of this.#listeners) listener();
          });
  }

  get starting() {
    return this.#locator instanceof Locator && this.#locator.starting;
  }

  /** Hear of a switch between the service and the private read-only one. @param {() => void} listener */
  onChange(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async endpoint() {
    return this.#working().search();
  }

  /**
   * Resolves for refusals too, and rejects only with `Unavailable`.
   * @param {string} method
   * @param {string} path under /api/v1
   * @param {RequestOptions} [options]
   * @returns {Promise<Reply>}
   */
  async request(method, path, { body, language = this.language, signal, once } = {}) {
    const locator = this.#working();
    const deadline = AbortSignal.any([
      AbortSignal.timeout(PATIENCE_MS),
      ...(signal ? [signal] : []),
    ]);
    /** @type {Send} */
    const send = (endpoint, until) => exchange(endpoint, method, path, body, language, until);
    try {
      const reply = await (once ? sendOnce : sendUntilAnswered)(locator, send, deadline);
      if (reply.status === 401) throw new Unavailable("no_token");
      return reply;
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      throw new Unavailable(deadline.aborted ? "no_answer" : "unreachable");
    }
  }

  /**
   * A call under /bridge, for which a refusal is an error too.
   * @param {string} name
   * @param {object} body
   * @param {RequestOptions} [options]
   */
  async call(name, body, options) {
    const reply = await this.request("POST", `/bridge/${name}`, { ...options, body });
    if (reply.status >= 300) throw new Error(reply.body.error.message);
    return reply.body;
  }

  /** A sentence for the user about whatever a call has thrown. @param {unknown} error */
  explain(error, language = /** @type {string} */ (this.language)) {
    if (error instanceof Unavailable) return error.text(language, this.program);
    return error instanceof Error ? error.message : String(error);
  }

  close() {
    if (this.#locator instanceof Locator) this.#locator.close();
  }

  #working() {
    if (this.#locator instanceof Unavailable) throw this.#locator;
    return this.#locator;
  }
}

/**
 * For a change. A service that is suspended would make it on waking, whatever the user had been
 * told meanwhile. So it goes only to one that has just answered, and is never given up on.
 * @param {Locator} locator
 * @param {Send} send
 * @param {AbortSignal} deadline
 */
async function sendOnce(locator, send, deadline) {
  const endpoint = await before(deadline, locator.search());
  return send(endpoint).catch((/** @type {Untyped} */ error) => {
    throw NEVER_SENT.test(error.cause?.code) ? error : new Unavailable("unknown_outcome");
  });
}

/**
 * For a call that is safe to repeat. The current endpoint is given up on as soon as a search
 * finds a better one.
 * @param {Locator} locator
 * @param {Send} send
 * @param {AbortSignal} deadline
 */
async function sendUntilAnswered(locator, send, deadline) {
  const endpoint = locator.current;
  const abandoned = new AbortController();
  const check = async () => {
    const found = await locator.search().catch(() => undefined);
    if (found && found.url !== endpoint.url) abandoned.abort();
  };
  const suspicion = setTimeout(check, SUSPICION_MS);
  return send(endpoint, AbortSignal.any([deadline, abandoned.signal]))
    .finally(() => clearTimeout(suspicion))
    .catch(async () => send(await before(deadline, locator.search()), deadline));
}

/**
 * @param {Endpoint} endpoint
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 * @param {string} language
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
async function exchange({ url, token }, method, path, body, language, signal) {
  const response = await fetch(`${url}/api/v1${path}`, {
    method,
    signal,
    redirect: "error",
    body: body === undefined ? undefined : JSON.stringify(body),
    headers: {
      authorization: `Bearer ${token}`,
      "accept-language": languageOf(language) === "zh" ? "zh-Hans" : "en",
      "content-type": "application/json",
      "x-ecolink-client": "dsh",
    },
  });
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : null };
}

/**
 * Wait for work that goes on for others when this caller runs out of time.
 * @template T
 * @param {AbortSignal} deadline
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
export function before(deadline, work) {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    if (deadline.aborted) reject(deadline.reason);
    deadline.addEventListener("abort", () => reject(deadline.reason), { once: true });
  });
}
