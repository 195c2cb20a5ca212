// A single-page chat whose list keeps only a few rows, and reuses their elements.

import { markdown, node } from "./markdown.js";
import { envelope, request } from "./transport.js";

const VISIBLE_ROWS = 6;
const list = document.querySelector(".ds-virtual-list-visible-items");
const composer = document.querySelector("body > textarea");
let chat = { id: null, branch: [] };
let scrolledUp = 0;
let stopper;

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

async function load() {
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

function draw() {
  const end = chat.branch.length - scrolledUp;
  const visible = chat.branch.slice(Math.max(0, end - VISIBLE_ROWS), end);
  while (list.children.length > visible.length) list.lastChild.remove();
  visible.forEach((message, index) => {
    const row =
      list.children[index] ??
      list.appendChild(node("div", "", node("div", "ds-message"), node("div", "buttons")));
    if (row.message === message && row.drawn === JSON.stringify(message)) return;
    Object.assign(row, { message, drawn: JSON.stringify(message) });
    // A message that was just sent has a made-up key.
    row.dataset.virtualListItemKey = message.isNew ? -1 - index : message.message_id;
    row.children[0].replaceChildren(...message.fragments.map(drawFragment));
    row.children[1].replaceChildren(...buttons(message, row));
  });
}

function drawFragment({ type, content }) {
  if (type === "REQUEST") return node("div", "ds-collapsible-text", content);
  if (type === "SEARCH") return node("div", "", content);
  const text = node("div", "ds-markdown", ...markdown(content));
  if (type === "THINK") return node("div", "ds-think-content", text);
  text.classList.add("ds-assistant-message-main-content");
  return text;
}

function buttons(message, row) {
  const { message_id } = message;
  const earlier = () => chat.branch.slice(0, chat.branch.indexOf(message));
  const again = (endpoint, body) => () => stream(endpoint, body, earlier());
  const actions = { Edit: () => edit(message, row, earlier()) };
  const answerActions = {
    Regenerate: again("regenerate", { child_message_id: message_id }),
    ...(message.status === "INCOMPLETE" && {
      Continue: again("continue", { message_id }),
      Resume: again("resume_stream", { message_id }),
    }),
  };
  return Object.entries(message.role === "USER" ? actions : answerActions).map(([label, onclick]) =>
    Object.assign(node("div", "", label), { role: "button", onclick }),
  );
}

function edit({ message_id, fragments }, row, earlier) {
  const box = Object.assign(node("textarea", ""), { value: fragments[0].content });
  row.children[0].replaceChildren(box);
  onEnter(box, (prompt) => stream("edit_message", { message_id, prompt }, earlier));
}

function onEnter(box, send) {
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    send(box.value);
    box.value = "";
  };
}

async function stream(endpoint, body, earlier) {
  const asked = {
    role: "USER",
    isNew: true,
    fragments: [{ type: "REQUEST", content: body.prompt }],
  };
  const answer = { role: "ASSISTANT", isNew: true, fragments: [] };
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

onEnter(composer, async (prompt) => {
  if (!chat.id) {
    chat.id = (await envelope("create", {})).id;
    history.pushState(null, "", `/a/chat/s/${chat.id}`);
  }
  const parent_message_id = chat.branch.at(-1)?.message_id ?? null;
  stream("completion", { parent_message_id, prompt, ref_file_ids: [] }, chat.branch);
});
load();
