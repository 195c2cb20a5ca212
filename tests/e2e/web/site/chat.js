// The open chat: loading it, and adding to it.

import { envelope, request } from "./transport.js";

const VISIBLE_ROWS = 6;
let chat = { id: null, branch: [] };
let scrolledUp = 0;
let stopper;
let madeUpKeys = 0;
let draw;

// What a user does with the sidebar, the wheel and the stop button.
window.site = {
  endings: [],
  open(url) {
    history.pushState(null, "", url);
    return load();
  },
  scrollUp(rows) {
    scrolledUp += rows;
    draw();
  },
  stop: () => stopper.abort(),
};

export function onChange(drawer) {
  draw = drawer;
}

export async function load() {
  const id = location.pathname.match(/(?:chat\/s|share)\/(.+)/)?.[1];
  chat = { id, branch: [] };
  scrolledUp = 0;
  if (id) {
    const cached = JSON.parse(localStorage[id] ?? "null");
    const version = cached ? `&cache_version=${cached.chat_session.version}` : "";
    const fresh = await envelope(`history_messages?chat_session_id=${id}${version}`);
    const whole = fresh.cache_control === "MERGE" ? cached : fresh;
    localStorage[id] = JSON.stringify(whole);
    for (let at = whole.chat_session.current_message_id; at; at = chat.branch[0].parent_id) {
      chat.branch.unshift(whole.chat_messages[at - 1]);
    }
  }
  draw();
  document.body.dataset.ready = "";
}

export function visibleMessages() {
  const end = chat.branch.length - scrolledUp;
  return chat.branch.slice(Math.max(0, end - VISIBLE_ROWS), end);
}

export async function send(prompt) {
  if (!chat.id) {
    chat.id = (await envelope("create", {})).id;
    history.pushState(null, "", `/a/chat/s/${chat.id}`);
  }
  const parent_message_id = chat.branch.at(-1)?.message_id ?? null;
  stream("completion", { parent_message_id, prompt, ref_file_ids: [] }, chat.branch);
}

export function edit(message, prompt) {
  answerAgain(message, "edit_message", { message_id: message.message_id, prompt });
}

export function answerAgain(message, endpoint, body) {
  stream(endpoint, body, chat.branch.slice(0, chat.branch.indexOf(message)));
}

async function stream(endpoint, body, earlier) {
  // A message that was just sent has a made-up key.
  const asked = {
    role: "USER",
    madeUpKey: --madeUpKeys,
    fragments: [{ type: "REQUEST", content: body.prompt }],
  };
  const answer = { role: "ASSISTANT", madeUpKey: --madeUpKeys, fragments: [] };
  const owner = chat;
  owner.branch = [...earlier, ...(body.prompt ? [asked] : []), answer];
  draw();
  stopper = new AbortController();
  function onText(text) {
    answer.fragments = [];
    for (const [, data] of text.matchAll(/^data: (.*)\n\n/gm)) apply(JSON.parse(data));
    draw();
    if (window.hangsUp && text.includes("event: close")) stopper.abort();
  }
  function apply({ p, v, delta, type, request_message_id, response_message_id }) {
    if (response_message_id) {
      asked.message_id = request_message_id;
      answer.message_id = response_message_id;
    } else if (type === "error") owner.branch = earlier;
    else if (delta) answer.fragments.push({ type: "RESPONSE", content: delta });
    else if (p === "response/fragments") answer.fragments.push(...v);
    else if (p === "response/status") answer.status = v;
    else if (typeof v === "string") answer.fragments.at(-1).content += v;
  }
  const data = { chat_session_id: owner.id, ...body };
  site.endings.push(await request(endpoint, data, onText, stopper.signal));
}
