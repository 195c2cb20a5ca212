// Where a conversation works. The service may be on another machine, so only the host can look.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/**
 * The git root around `folder`, else the folder itself.
 * @param {string} folder
 * @param {string} [home] A repository of dotfiles there must not make all below it one project.
 */
export function projectRoot(folder, home = homedir()) {
  for (let at = folder; at !== home && at !== dirname(at); at = dirname(at)) {
    if (existsSync(join(at, ".git"))) return at;
  }
  return folder;
}

/** What every call about a conversation starts with. @param {import("./types.js").Session} session */
export function whereabouts({ id, header: { cwd } }) {
  return { conversation: id, workspace: cwd ? projectRoot(cwd) : "", folder: cwd ?? "" };
}
