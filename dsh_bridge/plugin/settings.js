// The `adapter:` settings. An override replaces them whole, so every default lives here.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { Unavailable } from "./problems.js";

/** @import { Installation, Settings, Untyped } from "./types.js" */
/** @typedef {{accepts: (value: Untyped) => boolean, en: string, zh: string}} Rule */

/** @type {Rule} */
const SWITCH = {
  accepts: (value) => typeof value === "boolean",
  en: "it must be true or false",
  zh: "应为 true 或 false",
};

/** @type {Record<keyof Settings, Rule>} */
const RULES = {
  enabled: SWITCH,
  injectEnabled: SWITCH,
  instructionEnabled: SWITCH,
  serviceAutoStart: SWITCH,
  maxInjectionChars: {
    accepts: (value) => Number.isInteger(value) && value >= 200 && value <= 2_000_000,
    en: "it must be a whole number from 200 to 2000000",
    zh: "应为 200 到 2000000 之间的整数",
  },
  poolPath: {
    accepts: (value) => typeof value === "string" && isAbsolute(withHome(value)),
    en: "it must be the full path of the database file",
    zh: "应为数据库文件的完整路径",
  },
  serviceUrl: {
    accepts: (value) =>
      typeof value === "string" && /^https?:\/\/[^\s?#@]+$/.test(value) && URL.canParse(value),
    en: "it must be an http or https address",
    zh: "应为 http 或 https 地址",
  },
  serviceToken: {
    accepts: (value) => typeof value === "string" && /^[!-~]+$/.test(value.trim()),
    en: "it must be a token, in quotes",
    zh: "应为带引号的令牌",
  },
};

// dsh-ecolink had these, so a configuration that is carried over may hold them.
const RETIRED = ["contentInjectionEnabled", "poolTtlMs", "singleInjection", "skillName"];

const UNKNOWN = { en: "there is no such setting", zh: "没有这项设置" };
const MISPLACED = { en: "settings go under “adapter:”", zh: "各项设置应写在“adapter:”之下" };

/** @param {string} path */
const withHome = (path) => path.replace(/^~(?=[/\\])/, () => homedir());

/** @returns {Installation} */
export function readInstallation() {
  try {
    return JSON.parse(readFileSync(new URL("installation.json", import.meta.url), "utf8"));
  } catch {
    throw new Unavailable("not_installed");
  }
}

/** @param {Untyped} config @param {Installation} installation @returns {Settings} */
export function readSettings(config, installation) {
  const adapter = config?.adapter ?? {};
  const stray = Object.keys(config ?? {}).find((name) => name !== "adapter");
  if (stray || typeof adapter !== "object") {
    throw new Unavailable("wrong_setting", { setting: stray ?? "adapter", expected: MISPLACED });
  }
  const given = Object.entries(adapter).filter(
    ([name, value]) => !RETIRED.includes(name) && value !== null && value !== "",
  );
  for (const [name, value] of given) {
    const rule = Object.entries(RULES).find(([known]) => known === name)?.[1];
    if (name === "poolPath" && /\.json$/i.test(value)) {
      throw new Unavailable("old_pool", { setting: "adapter.poolPath" });
    }
    if (!rule?.accepts(value)) {
      const expected = rule ?? UNKNOWN;
      throw new Unavailable("wrong_setting", { setting: `adapter.${name}`, expected });
    }
  }
  const settings = {
    enabled: true,
    injectEnabled: true,
    instructionEnabled: true,
    maxInjectionChars: 3000,
    poolPath: "",
    serviceUrl: installation.serviceUrl,
    serviceToken: "",
    serviceAutoStart: true,
    ...Object.fromEntries(given),
  };
  return {
    ...settings,
    poolPath: withHome(settings.poolPath),
    serviceUrl: settings.serviceUrl.replace(/\/+$/, ""),
    serviceToken: settings.serviceToken.trim(),
  };
}
