// The sidebar's routes in DSH's own web server. DSH signs the browser in before any of them runs.

import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { forward } from "./calls.js";
import { relayEvents } from "./events.js";

/** @import { Bridge, Context } from "../types.js" */

const PANEL = new URL("panel/", import.meta.url);
const MEDIA_TYPES = new Map([
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
]);

/**
 * @param {Context} ctx
 * @param {Bridge} bridge
 */
export function mountSidebar(ctx, bridge) {
  // Only the web profile has a `connection`. Requiring it of the whole plugin would keep the
  // plugin out of the others.
  ctx.inject(["connection"], (/** @type {Context} */ web) => {
    /**
     * @param {"GET" | "POST"} method
     * @param {string} path
     * @param {(query: URLSearchParams, request: Request) => Response | Promise<Response>} answer
     */
    const route = (method, path, answer) =>
      web.connection.fetch.register({
        path: `/api/ecolink/${path}`,
        methods: [method],
        requestBody: "buffered",
        fetch: (/** @type {Request} */ request) =>
          answer(new URL(request.url).searchParams, request),
      });

    const unloading = new AbortController();
    web.effect(() => () => unloading.abort());

    route("POST", "call", async (query, request) => {
      const { status, body } = await forward(ctx, bridge, {
        name: query.get("name") ?? "",
        conversation: query.get("conversation") ?? "",
        language: query.get("language") ?? "",
        values: await request.json().catch(() => null),
      });
      return Response.json(body, { status });
    });
    route("GET", "events", (query, request) =>
      relayEvents(
        bridge.service,
        query.get("conversation") ?? "",
        AbortSignal.any([request.signal, unloading.signal]),
      ),
    );
    route("GET", "last-command", async (query) =>
      Response.json((await bridge.lastCommand(query.get("conversation") ?? "")) ?? null),
    );
    route("POST", "language", (query) => {
      bridge.setLanguage(query.get("language") ?? "");
      return new Response(null, { status: 204 });
    });
    // Each file has a route of its own, so nothing from a request ever becomes a path.
    for (const file of readdirSync(PANEL)) {
      const type = MEDIA_TYPES.get(extname(file));
      if (!type) continue;
      const headers = { "content-type": type, "cache-control": "no-cache" };
      route("GET", `panel/${file}`, async () => {
        return new Response(await readFile(new URL(file, PANEL), "utf8"), { headers });
      });
    }
  });
}
