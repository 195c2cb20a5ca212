// The service's WebSocket, relayed to one panel as server-sent events. An event is only a topic:
// the panel reads again whatever it shows of that topic, or everything if there is none.

/**
 * The stream ends when the socket does, or when calls move to another instance of the service.
 * The panel then asks for a new one, so there is one retry loop and it is the browser's.
 * @param {import("../service.js").Service} service
 * @param {string} conversation
 * @param {AbortSignal} signal
 */
export async function relayEvents(service, conversation, signal) {
  const endpoint = await service.endpoint().catch(() => undefined);
  if (!endpoint || signal.aborted) return new Response(null, { status: 503 });
  const socket = new WebSocket(`${endpoint.url.replace(/^http/, "ws")}/api/v1/events`, {
    headers: { authorization: `Bearer ${endpoint.token}` },
  });
  const ended = new AbortController();
  const end = () => ended.abort();
  const unsubscribe = service.onChange(end);
  signal.addEventListener("abort", end, { signal: ended.signal });
  socket.onclose = socket.onerror = end;

  /** @type {ReadableStream<string>} */
  const stream = new ReadableStream({
    start(controller) {
      socket.onmessage = (message) => {
        const { topic, subject } = JSON.parse(message.data);
        if (ended.signal.aborted || (topic === "snapshot" && subject !== conversation)) return;
        controller.enqueue(`data: ${JSON.stringify({ topic })}\n\n`);
      };
      ended.signal.onabort = () => controller.close();
    },
    cancel() {
      ended.signal.onabort = null;
      end();
    },
  });
  ended.signal.addEventListener("abort", () => {
    unsubscribe();
    socket.close();
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream", "cache-control": "no-store" },
  });
}
