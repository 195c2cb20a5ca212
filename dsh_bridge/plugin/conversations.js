// Carrying snapshots into model steps, and reporting back what the host's log holds.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { marksOf, SOURCE_KIND } from "./log.js";
import { whereabouts } from "./workspace.js";

/** @import { Context, Session, Settings, Untyped } from "./types.js" */

const STEP_MS = 900;
// For a conversation's first step, and for one that finds the service being started.
const LONG_STEP_MS = 4900;

export class Conversations {
  /** Snapshots in a session's log that no flush has confirmed. @type {WeakMap<Session, string[]>} */
  #unflushed = new WeakMap();
  /** The last report of each session, so that none overtakes another. @type {WeakMap<Session, Promise<void>>} */
  #reports = new WeakMap();
  /** @type {Set<Promise<void>>} */
  underWay = new Set();

  /**
   * @param {Context} ctx
   * @param {import("./service.js").Service} service
   * @param {import("./log.js").Logs} logs
   * @param {Settings} settings
   * @param {import("./missed-openings.js").MissedOpenings} missed
   */
  constructor(ctx, service, logs, settings, missed) {
    this.logs = logs;
    this.missed = missed;
    this.ctx = ctx;
    this.service = service;
    this.settings = settings;
    this.host = { version: hostVersion(ctx), budget: settings.maxInjectionChars };
  }

  mount() {
    this.service.call("hello", { host: this.host }).catch(() => {});
    this.ctx.on("agent/pre-step", this.#beforeStep.bind(this), { prepend: true });
    this.ctx.on("session/event", this.#afterEvent.bind(this));
    this.ctx.on("agent/created", (/** @type {Untyped} */ { agent }) => {
      // Not returned: the host would wait for it.
      this.sync(agent.session.id);
    });
  }

  /** Report a session's log without a step. Never rejects. @param {string} sessionId */
  async sync(sessionId) {
    const session = this.ctx.sessions.get(sessionId);
    if (!session) return;
    const report = (this.#reports.get(session) ?? Promise.resolve())
      .then(() => this.#flush(session))
      .then(() => this.#send("report", this.#report(session)))
      .catch(() => {})
      .finally(() => this.underWay.delete(report));
    this.#reports.set(session, report);
    this.underWay.add(report);
    await report;
  }

  /** @param {Untyped} step @param {() => Promise<Untyped>} next */
  async #beforeStep({ agent: { session }, step, signal }, next) {
    // First, since automatic compaction happens in there.
    const decision = await next();
    // Adding to an empty first step would start a request that nobody asked for.
    if (decision.kind !== "enter" || (step === 1 && !decision.messages.length)) return decision;
    const report = this.#report(session);
    const deadline = this.#deadline(report.begun);
    try {
      const until = AbortSignal.any([deadline.signal, signal]);
      const { messages } = await this.#send("step", report, until);
      return { ...decision, messages: [...decision.messages, ...messages.map(userMessage)] };
    } catch {
      // A throw would fail the user's turn. Whatever is queued waits for the next step.
      if (!report.begun && !report.derived) this.missed.add(session.id);
      return decision;
    } finally {
      deadline.clear();
    }
  }

  /**
   * @param {"report" | "step"} call
   * @param {{conversation: string, begun: boolean}} report
   * @param {AbortSignal} [until]
   */
  async #send(call, report, until) {
    const reply = await this.service.call(call, report, { signal: until });
    // The service has now either chosen the opening or recorded its loss.
    if (call === "step" || report.begun) this.missed.delete(report.conversation);
    return reply;
  }

  /** @param {boolean} begun */
  #deadline(begun) {
    const controller = new AbortController();
    const timers = [
      setTimeout(() => begun && !this.service.starting && controller.abort(), STEP_MS),
      setTimeout(() => controller.abort(), LONG_STEP_MS),
    ];
    return { signal: controller.signal, clear: () => timers.forEach(clearTimeout) };
  }

  /** @param {Session} session @param {Untyped} event */
  #afterEvent(session, { type, data }) {
    const added = type === "user/message" ? marksOf(data).map((mark) => mark.id) : [];
    const waiting = this.#unflushed.get(session) ?? [];
    if (added.length) this.#unflushed.set(session, [...waiting, ...added]);
    const isCompaction = type === "user/message" && data.source?.kind === "compact-checkpoint";
    const isDue = type === "turn/end" && (waiting.length || this.missed.has(session.id));
    // One report covers all the messages of a step, which are logged together.
    if ((added.length && !waiting.length) || isCompaction || isDue) this.sync(session.id);
  }

  /** @param {Session} session */
  async #flush(session) {
    const waiting = this.#unflushed.get(session) ?? [];
    if (waiting.length && (await this.ctx.sessions.flush(session).catch(() => false))) {
      this.#unflushed.set(session, this.#unflushed.get(session)?.slice(waiting.length) ?? []);
    }
  }

  /** @param {Session} session */
  #report(session) {
    const { begun, log } = this.#readLog(session);
    return {
      ...whereabouts(session),
      host: this.host,
      log,
      begun,
      derived: Boolean(session.header.parentSession),
      openingEnabled: this.settings.injectEnabled,
      openingFailed: this.missed.has(session.id),
    };
  }

  /** `log` is null on a host that lacks an interface: the service then sends nothing.
   * @param {Session} session */
  #readLog(session) {
    try {
      const { begun, marks } = /** @type {import("./log.js").Summary} */ (
        this.logs.summaryOf(session)
      );
      const inSight = marks.length ? session.deriveMessages().flatMap(marksOf) : [];
      const visible = new Set(inSight.map((/** @type {{id: string}} */ mark) => mark.id));
      const unflushed = this.#unflushed.get(session) ?? [];
      const log = marks.map((mark) => ({
        ...mark,
        visible: visible.has(mark.id),
        stored: !unflushed.includes(mark.id),
      }));
      return { begun, log };
    } catch {
      return { begun: false, log: null };
    }
  }
}

/** @param {{text: string, id?: string, fingerprint?: string}} message */
function userMessage({ text, id, fingerprint }) {
  return {
    id: randomUUID(),
    role: "user",
    content: [{ type: "text", text }],
    source: { kind: SOURCE_KIND, ...(id && { snapshot: id, fingerprint }) },
  };
}

/** For `ecolink doctor`. @param {Context} ctx @returns {string} */
function hostVersion(ctx) {
  try {
    return JSON.parse(readFileSync(ctx.get("profileContext").installAnchor, "utf8")).version ?? "";
  } catch {
    return "";
  }
}
