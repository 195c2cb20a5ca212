// Conversations whose first step went without Ecolink's answer. Each is an empty file until the
// service has been told, since DSH may be restarted before the service is back.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export class MissedOpenings {
  /** @type {Set<string>} */
  #names = new Set();

  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    attempt(() => {
      this.#names = new Set(readdirSync(folder));
    });
  }

  /** @param {string} sessionId */
  has(sessionId) {
    return this.#names.has(encodeURIComponent(sessionId));
  }

  /** @param {string} sessionId */
  add(sessionId) {
    const name = encodeURIComponent(sessionId);
    this.#names.add(name);
    attempt(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.folder, name), "");
    });
  }

  /** @param {string} sessionId */
  delete(sessionId) {
    const name = encodeURIComponent(sessionId);
    if (this.#names.delete(name)) attempt(() => rmSync(join(this.folder, name)));
  }
}

/** @param {() => void} useDisk */
function attempt(useDisk) {
  try {
    useDisk();
  } catch {
    // A full disk must not fail a turn. This host still remembers.
  }
}
