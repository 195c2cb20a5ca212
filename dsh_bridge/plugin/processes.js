// Starting Ecolink: as the shared service, or as this host's private read-only one.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { Unavailable } from "./problems.js";

/** @import { Endpoint, Installation, Settings } from "./types.js" */

// DSH's own environment holds the user's API key, and the `.env` of the project that is open.
const INHERITED =
  /^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|WINDIR|TE?MP|TMPDIR|TZ|LANG|LC_ALL)$/i;
export const START_LIMIT_MS = 60_000;

/**
 * @param {Installation} installation
 * @param {Settings} settings
 * @param {string[]} flags
 * @param {import("node:child_process").SpawnOptions} options
 */
function serve(installation, { poolPath }, flags, options) {
  if (!existsSync(installation.python)) throw new Unavailable("not_installed");
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const child = spawn(installation.python, ["-m", "ecolink_site", "serve", ...flags], {
    ...options,
    cwd: installation.home,
    windowsHide: true,
    env: {
      ...Object.fromEntries(inherited),
      ...installation.environment,
      ...(poolPath && { ECOLINK_DATABASE_FILE: poolPath, ECOLINK_DATABASE_URL: "" }),
      ...options.env,
      ECOLINK_HOME: installation.home,
      PYTHONPATH: installation.code,
      PYTHONUTF8: "1",
    },
  });
  child.unref();
  /** @type {Promise<unknown>} */
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  return { child, ended };
}

/**
 * Start the service, to outlive this host. Of two that start at once, one finds the port taken.
 * @param {Installation} installation
 * @param {Settings} settings
 * @returns {Promise<unknown>} settles when that process ends
 */
export function startService(installation, settings) {
  // The service would make an empty pool at a mistyped path.
  if (settings.poolPath && !existsSync(settings.poolPath)) throw new Unavailable("no_pool");
  const { hostname, port } = new URL(settings.serviceUrl);
  const address = hostname === "localhost" ? "127.0.0.1" : hostname.replace(/[[\]]/g, "");
  const flags = ["--quiet", "--host", address, "--port", port || "80"];
  return serve(installation, settings, flags, { detached: true, stdio: "ignore" }).ended;
}

/** @typedef {Endpoint & {stop: () => void, ended: Promise<unknown>}} PrivateService */

/**
 * It ends when its standard input closes, and so with this host, however that ends.
 * @param {Installation} installation
 * @param {Settings} settings
 * @returns {Promise<PrivateService>}
 */
export async function startPrivate(installation, settings) {
  const database = settings.poolPath || installation.database;
  if (database && !existsSync(database)) throw new Unavailable("no_pool");
  const token = randomBytes(32).toString("hex");
  const { child, ended } = serve(installation, settings, ["--read-only", "--port", "0"], {
    env: { ECOLINK_TOKEN: token },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const giveUp = setTimeout(() => child.kill(), START_LIMIT_MS).unref();
  const output = createInterface(/** @type {import("node:stream").Readable} */ (child.stdout));
  const line = await Promise.race([new Promise((resolve) => output.once("line", resolve)), ended]);
  clearTimeout(giveUp);
  const url = String(line).match(/http:\/\/[\d.:]+\d/)?.[0];
  const stop = () => void child.stdin?.destroy();
  if (url) return { url, token, stop, ended };
  stop();
  throw new Unavailable("cannot_start");
}
