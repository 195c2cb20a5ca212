// A service on a loopback port, and a program in Python's place that starts more of them.
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const TOKEN = "local-token";

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "ecolink-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `received` holds each call that had a token. `answer` and `probe` may be replaced. */
export async function startService(t) {
  const service = {
    received: [],
    answer: (_request, response) => response.end('{"from": "service"}'),
    probe: (response) => response.writeHead(401).end('{"error": {"code": "unauthorized"}}'),
    stop: () => server.close().closeAllConnections(),
  };
  const server = createServer((request, response) => {
    if (!request.headers.authorization) return service.probe(response);
    service.received.push(request);
    service.answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  service.url = `http://127.0.0.1:${server.address().port}`;
  t.after(service.stop);
  return service;
}

// It does what `serve --read-only` does, as far as the plugin can tell.
const READ_ONLY_PROGRAM = `#!${process.execPath}
const server = require("node:http").createServer((_request, response) => {
  response.end(JSON.stringify({ from: "private", environment: process.env }));
});
server.listen(0, "127.0.0.1", () => console.log("At http://127.0.0.1:" + server.address().port));
process.stdin.resume().on("end", () => process.exit());
`;

export function setupFor(t, serviceUrl, settings = {}) {
  const home = temporaryFolder(t);
  const python = join(home, "python.cjs");
  writeFileSync(python, READ_ONLY_PROGRAM);
  chmodSync(python, 0o700);
  writeFileSync(join(home, "token"), `${TOKEN}\n`);
  mkdirSync(join(home, "dsh"));
  return {
    installation: { python, home, code: home, database: null, environment: {} },
    settings: { serviceUrl, serviceToken: "", poolPath: "", serviceAutoStart: false, ...settings },
  };
}
