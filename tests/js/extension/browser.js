// As much of a browser as the worker's modules need, and a scripted Ecolink behind `fetch`.

const locks = new Map();

function storageArea() {
  const items = new Map();
  return {
    items,
    async get(keys) {
      const defaults = typeof keys === "string" ? { [keys]: undefined } : keys;
      const pairs = Object.entries(defaults).map(([key, it]) => [key, items.get(key) ?? it]);
      return structuredClone(Object.fromEntries(pairs));
    },
    async set(changes) {
      for (const pair of Object.entries(structuredClone(changes))) items.set(...pair);
    },
    async remove(keys) {
      for (const key of [keys].flat()) items.delete(key);
    },
  };
}

Object.defineProperty(globalThis, "navigator", {
  value: {
    locks: {
      request(name, work) {
        const result = (locks.get(name) ?? Promise.resolve()).then(work);
        locks.set(name, Promise.allSettled([result]));
        return result;
      },
    },
  },
});

/** A connected extension. `ecolink.answer` gives [status, content], or throws if it is down. */
export function connectedBrowser() {
  const alarms = new Set();
  const [local, session] = [storageArea(), storageArea()];
  const link = { address: "http://ecolink.test", secret: "secret", state: "connected" };
  local.items.set("link", { ...link, wasApproved: true });
  session.items.set("token", "token");
  globalThis.chrome = {
    runtime: { id: "ecolink" },
    i18n: { getMessage: (name) => name },
    storage: { local, session },
    alarms: {
      create: async (name) => alarms.add(name),
      clear: async (name) => alarms.delete(name),
    },
    tabs: { query: async () => [] },
  };
  const ecolink = { calls: [], answer: () => [200, { answers: [] }] };
  globalThis.fetch = async (url, { headers, body }) => {
    const call = {
      path: url.replace(`${link.address}/api/v1`, ""),
      bearer: headers.Authorization.replace("Bearer ", ""),
      body: body && JSON.parse(body),
    };
    const [status, content] = ecolink.answer(call);
    ecolink.calls.push(call);
    return typeof content === "string"
      ? new Response(content, { status })
      : Response.json(content, { status });
  };
  return { ecolink, alarms, local: local.items, session: session.items };
}

export function down() {
  throw new TypeError("Failed to fetch");
}
