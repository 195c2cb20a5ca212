// Ecolink in DSH. The plugin only carries messages: every rule is in the Django service.
import { join } from "node:path";
import { Commands } from "./commands.js";
import { Conversations } from "./conversations.js";
import { Harvest } from "./harvest.js";
import { Logs } from "./log.js";
import { MissedOpenings } from "./missed-openings.js";
import { languageOf, Unavailable } from "./problems.js";
import { before, Service } from "./service.js";
import { readInstallation, readSettings } from "./settings.js";
import { mountSidebar } from "./sidebar/route.js";
import { mountTool } from "./tool.js";

/** @import { Context, Installation, Settings, Untyped } from "./types.js" */

export const name = "ecolink";
export const inject = ["agents", "commands", "sessions", "systemPrompt"];

// After DSH's own sections, which end at 3100.
const INSTRUCTION_ORDER = 3200;
// DSH allows its plugins five seconds to stop.
const LAST_WORDS_MS = 3000;

/** @param {Context} ctx @param {Untyped} config */
export function apply(ctx, config) {
  if (config?.adapter?.enabled === false) return;
  const { installation, setup } = prepare(config);
  const isChinese = languageOf(Intl.DateTimeFormat().resolvedOptions().locale) === "zh";
  const language = isChinese ? "zh" : (installation?.language ?? "en");
  const service = new Service(setup, language, installation?.program);
  const logs = new Logs();

  // With a wrong setting nothing reaches a model, and the commands and the sidebar say why.
  if (setup instanceof Unavailable) console.error(service.explain(setup));
  const model = setup instanceof Unavailable ? undefined : serveModel(ctx, service, logs, setup);
  const commands = installation && new Commands(ctx, service, logs, installation.commands);
  commands?.mount();
  mountSidebar(ctx, {
    service,
    sync: async (sessionId) => model?.conversations.sync(sessionId),
    lastCommand: async (sessionId) => commands?.last(sessionId),
    setLanguage(locale) {
      if (service.language === languageOf(locale)) return;
      service.language = languageOf(locale);
      commands?.mount();
      model?.instruct();
    },
  });
}

/** @param {Untyped} config */
function prepare(config) {
  let installation;
  try {
    installation = readInstallation();
    return { installation, setup: { installation, settings: readSettings(config, installation) } };
  } catch (error) {
    if (error instanceof Unavailable) return { installation, setup: error };
    throw error;
  }
}

/**
 * @param {Context} ctx
 * @param {Service} service
 * @param {Logs} logs
 * @param {{installation: Installation, settings: Settings}} setup
 */
function serveModel(ctx, service, logs, { installation, settings }) {
  const missed = new MissedOpenings(join(installation.home, "dsh", "missed-openings"));
  const conversations = new Conversations(ctx, service, logs, settings, missed);
  const harvest = new Harvest(service, join(installation.home, "dsh", "unsent"));
  ctx.effect(() => async () => {
    const lastWords = Promise.all([harvest.underWay, ...conversations.underWay]);
    await before(AbortSignal.timeout(LAST_WORDS_MS), lastWords).catch(() => {});
    service.close();
  });
  logs.mount(ctx);
  conversations.mount();
  harvest.mount(ctx);
  mountTool(ctx, service, installation.tool);

  /** @type {(() => void) | undefined} */
  let withdraw;
  // Only the user's language changes it, so that the model's prompt cache survives.
  function instruct() {
    if (!settings.instructionEnabled) return;
    const section = { name, order: INSTRUCTION_ORDER, interpolate: false };
    withdraw?.();
    withdraw = ctx.systemPrompt.section({
      ...section,
      text: installation.instruction[service.language],
    });
  }
  instruct();
  return { conversations, instruct };
}
