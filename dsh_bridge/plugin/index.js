// Ecolink in DSH. The plugin only carries messages: every rule is in the Django service.
import { join } from "node:path";
import { mountCommands } from "./commands.js";
import { Conversations } from "./conversations.js";
import { Harvest } from "./harvest.js";
import { followLogs } from "./log.js";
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
  const service = new Service(setup, isChinese ? "zh" : (installation?.language ?? "en"));

  // With a wrong setting nothing reaches a model, and the commands and the sidebar say why.
  if (setup instanceof Unavailable) console.error(service.explain(setup));
  const conversations = setup instanceof Unavailable ? undefined : serveModel(ctx, service, setup);
  const translateCommands = installation && mountCommands(ctx, service, installation.commands);
  mountSidebar(ctx, {
    request: (method, path, options) => service.request(method, path, options),
    endpoint: () => service.endpoint(),
    onChange: (listener) => service.onChange(listener),
    sync: async (sessionId) => conversations?.sync(sessionId),
    setLanguage(locale) {
      if (service.language === languageOf(locale)) return;
      service.language = languageOf(locale);
      translateCommands?.();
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
 * @param {{installation: Installation, settings: Settings}} setup
 */
function serveModel(ctx, service, { installation, settings }) {
  const missed = new MissedOpenings(join(installation.home, "dsh", "missed-openings"));
  const conversations = new Conversations(ctx, service, settings, missed);
  const harvest = new Harvest(service, join(installation.home, "dsh", "unsent"));
  ctx.effect(() => async () => {
    const lastWords = Promise.all([harvest.underWay, ...conversations.underWay]);
    await before(AbortSignal.timeout(LAST_WORDS_MS), lastWords).catch(() => {});
    service.close();
  });
  followLogs(ctx);
  conversations.mount();
  harvest.mount(ctx);
  mountTool(ctx, service, installation.tool);
  if (settings.instructionEnabled) {
    // Constant, so that the model's prompt cache survives.
    const text = installation.instruction;
    ctx.systemPrompt.section({ name, order: INSTRUCTION_ORDER, interpolate: false, text });
  }
  return conversations;
}
