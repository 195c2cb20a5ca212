import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { projectRoot } from "../../../dsh_bridge/plugin/workspace.js";
import { temporaryFolder } from "./stand-ins.js";

test("a project is the nearest git root below the home folder, else the folder itself", (t) => {
  const home = temporaryFolder(t);
  for (const folder of [".git", "商店/.git", "商店/api/src", "商店/vendor/lib", "notes/2026"]) {
    mkdirSync(join(home, folder), { recursive: true });
  }
  // A submodule's or a worktree's is a file.
  writeFileSync(join(home, "商店/vendor/.git"), "gitdir: ../.git/modules/vendor");
  const roots = {
    商店: "商店",
    "商店/api/src": "商店",
    "商店/vendor/lib": "商店/vendor",
    "notes/2026": "notes/2026",
  };
  for (const [folder, root] of Object.entries(roots)) {
    assert.equal(projectRoot(join(home, folder), home), join(home, root));
  }
});
