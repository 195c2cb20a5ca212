// The client of Ecolink's REST API.
import { Locator } from "./locator.js";
import { languageOf, Unavailable } from "./problems.js";

/** @import { Endpoint, Installation, Reply, RequestOptions, Settings } from "./types.js" */

const PATIENCE_MS = 20_000;
// A call that has taken this long starts a check that the service still answers at all.
const SUSPICION_MS = 700;

export class Service {
  /** @type {Set<() => void>} */
  #listeners = new Set();
  /** @type {Locator | Unavailable} */
  #locator;

  /**
   * @param {{installation: Installation, settings: Settings} | Unavailable} setup
   *   A problem stands in for the setup that it prevents: every call then reports it.
   * @param {import("./types.js").Language} language
   */
  constructor(setup, language) {
    this.language = language;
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

  /** @param {() => void} listener */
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
  async request(method, path, { body, language = this.language, signal } = {}) {
    const locator = this.#working();
    const deadline = AbortSignal.any([
      AbortSignal.timeout(PATIENCE_MS),
      ...(signal ? [signal] : []),
    ]);
    /** @param {Endpoint} endpoint @param {AbortSignal} until */
    const send = (endpoint, until) => exchange(endpoint, method, path, body, language, until);
    try {
      const reply = await sendWatched(locator, send, deadline).catch(() => undefined);
      // The service may be back, and able to make the change that the private one refuses.
      if (reply && !(locator.isPrivate && reply.body?.error?.code === "read_only")) {
        return accepted(reply);
      }
      return accepted(await send(await before(deadline, locator.search()), deadline));
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      throw new Unavailable(deadline.aborted ? "no_answer" : "unreachable");
    }
  }

  /**
   * A call under /bridge, for which a refusal is an error too.
   * @param {string} name
   * @param {object} body
   * @param {AbortSignal} [signal]
   */
  async call(name, body, signal) {
    const reply = await this.request("POST", `/bridge/${name}`, { body, signal });
    if (reply.status >= 300) throw new Error(reply.body.error.message);
    return reply.body;
  }

  /** A sentence for the user about whatever `call` has thrown. @param {unknown} error */
  explain(error) {
    if (error instanceof Unavailable) return error.text(this.language);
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
 * Send to the current endpoint, and give up on it as soon as a search finds a better one.
 * @param {Locator} locator
 * @param {(endpoint: Endpoint, until: AbortSignal) => Promise<Reply>} send
 * @param {AbortSignal} deadline
 */
async function sendWatched(locator, send, deadline) {
  const endpoint = locator.current;
  const abandoned = new AbortController();
  const check = async () => {
    const found = await locator.search().catch(() => undefined);
    if (found && found.url !== endpoint.url) abandoned.abort();
  };
  const suspicion = setTimeout(check, SUSPICION_MS);
  try {
    return await send(endpoint, AbortSignal.any([deadline, abandoned.signal]));
  } finally {
    clearTimeout(suspicion);
  }
}

/**
 * @param {Endpoint} endpoint
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 * @param {string} language
 * @param {AbortSignal} signal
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

/** @param {Reply} reply */
function accepted(reply) {
  if (reply.status === 401) throw new Unavailable("no_token", { setting: "adapter.serviceToken" });
  return reply;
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
