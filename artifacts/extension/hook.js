// Runs inside the page, where the site's requests can be seen. The page can read and forge all that
// passes here, so this file holds no secret. It cannot be a module: those load after the site has.
(() => {
  const RECALL_DEADLINE_MS = 300;
  const API = "/api/v0/chat/";
  const HISTORY = "history_messages";
  const WITH_PROMPT = ["completion", "edit_message"];
  const CONTINUING = ["continue", "resume_stream"];
  const WATCHED = [...WITH_PROMPT, ...CONTINUING, "regenerate", HISTORY];
  /** A stream's first event gives the answer's id, and none of its text. */
  const HEAD = /^.{0,1000}?message_id.{0,1000}?\r?\n\r?\n/s;
  const SESSION_HEADER = /^(authorization|x-client-.*|x-app-version)$/i;

  /**
   * A request that Ecolink watches.
   * @typedef {object} Exchange
   * @property {string} endpoint
   * @property {URL} url
   * @property {string} startedAt
   * @property {string} path the page's, when the request was made
   * @property {Record<string, any>} [body]
   * @property {string} [ticket]
   * @property {string} [fallback] the prompt to send if recall fails or is late
   * @property {(prompt: string | null) => void} [takeRecalled]
   * @property {boolean} [wasRecalled]
   * @property {string} [head]
   * @property {() => void} [keep] notes what has arrived so far
   */

  const earlierFetch = window.fetch;
  /** The site's credentials, for asking it for a history. They stay in this closure. */
  const sessionHeaders = new Headers();
  /** @type {Map<string, Exchange>} */
  const awaitingRecall = new Map();

  /** @param {FromPage} message */
  function tell(message) {
    document.dispatchEvent(new CustomEvent("ecolink:page", { detail: JSON.stringify(message) }));
  }

  document.addEventListener("ecolink:extension", (event) => {
    /** @type {ToPage} */
    const message = JSON.parse(/** @type {CustomEvent} */ (event).detail);
    const exchange = awaitingRecall.get(message.ticket);
    if (exchange && message.type === "fallback") exchange.fallback = message.prompt;
    if (exchange && message.type === "recalled") exchange.takeRecalled?.(message.prompt);
    if (message.type === "readHistory") {
      readHistory(message.conversation)
        .catch(() => null)
        .then((raw) => tell({ type: "historyRead", ticket: message.ticket, raw }));
    }
  });

  /** Without the page's cache version, the site gives the whole chat. @param {string} id */
  async function readHistory(id) {
    const headers = new Headers(sessionHeaders);
    if (!headers.has("authorization")) {
      headers.set("authorization", `Bearer ${JSON.parse(localStorage.userToken).value}`);
    }
    const query = new URLSearchParams({ chat_session_id: id });
    const response = await earlierFetch(`${API}${HISTORY}?${query}`, { headers });
    return response.ok ? response.text() : null;
  }

  /** @param {string | URL} address @returns {Exchange | undefined} */
  function exchangeFor(address) {
    if (!URL.canParse(address, location.href)) return;
    const url = new URL(address, location.href);
    const endpoint = WATCHED.find((name) => url.pathname === API + name);
    if (url.origin !== location.origin || !endpoint) return;
    return { endpoint, url, startedAt: new Date().toISOString(), path: location.pathname };
  }

  /** @param {string} name @param {string} value */
  function noteHeader(name, value) {
    if (SESSION_HEADER.test(name)) sessionHeaders.set(name, value);
  }

  /** Note a request's body, and say if it has a prompt. @param {Exchange} exchange @param {any} body */
  function noteBody(exchange, body) {
    try {
      exchange.body = JSON.parse(body);
    } catch {
      return false;
    }
    return WITH_PROMPT.includes(exchange.endpoint) && typeof exchange.body?.prompt === "string";
  }

  /**
   * The body with what Ecolink recalls, or null to leave it alone. Never rejects, and is never late.
   * @param {Exchange} exchange
   * @returns {Promise<string | null>}
   */
  async function recalledBody(exchange) {
    const body = exchange.body ?? {};
    const ticket = String(Math.random());
    awaitingRecall.set(ticket, exchange);
    const recalled = await new Promise((resolve) => {
      Object.assign(exchange, { ticket, takeRecalled: resolve });
      setTimeout(resolve, RECALL_DEADLINE_MS);
      tell({
        type: "recall",
        ticket,
        conversation: body.chat_session_id,
        prompt: body.prompt,
        ...(exchange.endpoint === "edit_message"
          ? { editedMessageId: body.message_id }
          : { parentMessageId: body.parent_message_id }),
      });
    }).catch(() => null);
    awaitingRecall.delete(ticket);
    exchange.wasRecalled = typeof recalled === "string";
    const prompt = exchange.wasRecalled ? recalled : exchange.fallback;
    return prompt === undefined ? null : JSON.stringify({ ...body, prompt });
  }

  /** @param {Exchange} exchange */
  function reportDeparture({ endpoint, ticket, wasRecalled = false }) {
    if (endpoint !== HISTORY) tell({ type: "departed", ticket, wasRecalled });
  }

  /** At once, since the tab may be closed before the answer ends.
   * @param {Exchange} exchange @param {string} raw */
  function reportBeginning(exchange, raw) {
    if (exchange.endpoint === HISTORY || exchange.head) return;
    const head = HEAD.exec(raw)?.[0];
    if (head) tell({ type: "began", conversation: exchange.body?.chat_session_id, head });
    exchange.head = head;
  }

  /** @param {Exchange} exchange @param {string} raw */
  function reportResponse({ endpoint, url, body, startedAt, path, ticket, head }, raw) {
    tell({
      type: "response",
      kind: endpoint === HISTORY ? "history" : "stream",
      // Not from the address bar: the user may have moved to another chat since.
      conversation: body?.chat_session_id ?? url.searchParams.get("chat_session_id"),
      raw,
      head,
      capturedAt: startedAt,
      path,
      ticket,
      continued: CONTINUING.includes(endpoint),
      regenerates: body?.child_message_id,
      edits: endpoint === "edit_message" ? body?.message_id : undefined,
    });
  }

  function hookXMLHttpRequest() {
    const { prototype } = XMLHttpRequest;
    const { open, send, abort, setRequestHeader } = prototype;
    /** @type {WeakMap<XMLHttpRequest, Exchange | undefined>} */
    const exchanges = new WeakMap();
    /** Requests whose real `send` is waiting for recall. @type {WeakMap<XMLHttpRequest, Exchange>} */
    const held = new WeakMap();

    /** @param {XMLHttpRequest} request @param {Exchange} exchange */
    function observe(request, exchange) {
      // Kept as it grows, since stopping an answer empties `responseText`.
      let raw = "";
      function keep() {
        if (exchanges.get(request) !== exchange) return;
        const { response } = request;
        if (response) raw = typeof response === "string" ? response : JSON.stringify(response);
        reportBeginning(exchange, raw);
      }
      exchange.keep = keep;
      request.addEventListener("readystatechange", keep);
      request.addEventListener("progress", keep);
      request.addEventListener("loadend", () => raw && reportResponse(exchange, raw), {
        once: true,
      });
    }

    /** @param {any[]} parameters */
    prototype.open = function (...parameters) {
      const isAsynchronous = parameters.length < 3 || parameters[2];
      held.delete(this);
      exchanges.set(this, isAsynchronous ? exchangeFor(parameters[1]) : undefined);
      return Reflect.apply(open, this, parameters);
    };

    prototype.setRequestHeader = function (name, value) {
      setRequestHeader.call(this, name, value);
      if (exchanges.get(this)) noteHeader(name, value);
    };

    prototype.send = function (body) {
      const exchange = exchanges.get(this);
      if (!exchange) return send.call(this, body);
      observe(this, exchange);
      if (!noteBody(exchange, body)) {
        send.call(this, body);
        return reportDeparture(exchange);
      }
      held.set(this, exchange);
      recalledBody(exchange).then((recalled) => {
        if (held.get(this) !== exchange) return;
        held.delete(this);
        send.call(this, recalled ?? body);
        reportDeparture(exchange);
      });
    };

    prototype.abort = function () {
      // The site's own listener may hang up on the last piece, before ours has seen it.
      exchanges.get(this)?.keep?.();
      abort.call(this);
      if (!held.delete(this)) return;
      // The browser announces an abort only for a request that it has seen sent.
      for (const type of ["abort", "loadend"]) this.dispatchEvent(new ProgressEvent(type));
    };
  }

  function hookFetch() {
    /** @param {Response} response @param {Exchange} exchange */
    async function observe(response, exchange) {
      let raw = "";
      const keep = new WritableStream({
        write(piece) {
          raw += piece;
          reportBeginning(exchange, raw);
        },
      });
      // What arrived before a stream broke off is still worth reporting.
      await response.body
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(keep)
        .catch(() => {});
      if (raw) reportResponse(exchange, raw);
    }

    window.fetch = async (input, options) => {
      const exchange = exchangeFor(input instanceof Request ? input.url : input);
      if (!exchange) return earlierFetch(input, options);
      const copy = new Request(input instanceof Request ? input.clone() : input, options);
      for (const [name, value] of copy.headers) noteHeader(name, value);
      // Reading a streamed body would use it up.
      const text = options?.body instanceof ReadableStream ? "" : await copy.text();
      const body = noteBody(exchange, text) ? await recalledBody(exchange) : null;
      if (!copy.signal.aborted) reportDeparture(exchange);
      const response = await earlierFetch(input, body ? { ...options, body } : options);
      observe(response.clone(), exchange);
      return response;
    };
  }

  hookXMLHttpRequest();
  hookFetch();
})();
