"""A stand-in for chat.deepseek.com: its endpoints, its stream format and, in site/, its markup."""

import json
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import trustme

from tests.support.installation import ROOT

ORIGIN = "https://chat.deepseek.com"
SITE_TOKEN = "the-sites-own-token"
API = "/api/v0/chat/"
PIECE_CHARS = 7
TITLE = "Gardening"
# React, markdown-it and KaTeX, which the page loads from /npm/.
NODE_MODULES = ROOT / ".ci" / "node_modules"


@dataclass
class Reply:
    text: str = "OK."
    thinking: str = ""
    status: str = "FINISHED"
    # The stream waits half-way until this is set.
    gate: threading.Event | None = None
    busy: bool = False
    in_unknown_format: bool = False
    # More of the answer, which the model writes after a web search.
    after_search: str = ""
    # The addresses that a search found, which the text cites from 1.
    pages: list[str] = field(default_factory=list)


class Request(NamedTuple):
    endpoint: str
    data: dict


class Chat:
    def __init__(self):
        self.id, self.messages, self.streaming = str(uuid4()), [], set()
        self.url = f"{ORIGIN}/a/chat/s/{self.id}"

    def add(self, role, parent, fragments, status="FINISHED", at=None):
        message = {"message_id": len(self.messages) + 1, "parent_id": parent, "role": role}
        message |= {"status": status, "inserted_at": at or time.time(), "fragments": fragments}
        self.messages.append(message)
        return message

    def add_prompt(self, parent, prompt, at=None):
        return self.add("USER", parent, [{"type": "REQUEST", "content": prompt}], at=at)

    def add_answer(self, parent, reply, at=None):
        thinking = [{"type": "THINK", "content": reply.thinking}] if reply.thinking else []
        results = [{"url": url, "cite_index": n} for n, url in enumerate(reply.pages, 1)]
        search = [{"type": "SEARCH", "content": "Searched", "results": results}] if results else []
        fragments = [*thinking, *search, {"type": "RESPONSE", "content": reply.text}]
        if reply.after_search:
            fragments.append({"type": "SEARCH", "content": "Found 3 pages"})
            fragments.append({"type": "RESPONSE", "content": reply.after_search})
        return self.add("ASSISTANT", parent, fragments, reply.status, at)

    def history(self, cache_version):
        version = len(self.messages)
        is_cached = cache_version == str(version)
        unfinished = {"status": "WIP", "fragments": []}
        messages = [
            message | unfinished if message["message_id"] in self.streaming else message
            for message in self.messages
        ]
        return {
            "chat_session": {"id": self.id, "version": version, "current_message_id": version},
            "chat_messages": [] if is_cached else messages,
            "cache_control": "MERGE" if is_cached else "REPLACE",
        }


class StandIn:
    """`replies` holds the next answers, and `requests` every call that the site's API has had."""

    def __init__(self):
        assert (NODE_MODULES / "react").is_dir(), "Run `npm install --prefix .ci`."
        self.chats, self.replies, self.requests, self.history_is_down = {}, [], [], False
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        trustme.CA().issue_cert("chat.deepseek.com").configure_cert(tls)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.socket = tls.wrap_socket(
            self.server.socket, server_side=True, do_handshake_on_connect=False
        )
        self.server.site, self.port = self, self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.server.shutdown()
        self.server.server_close()

    def chat(self, *answers, at=None):
        """A chat that the site already has, with a question before each of these answers."""
        chat = Chat()
        for number, answer in enumerate(answers, 1):
            prompt = chat.add_prompt(len(chat.messages) or None, f"Question {number}", at)
            chat.add_answer(prompt["message_id"], as_reply(answer), at)
        self.chats[chat.id] = chat
        return chat

    def requests_to(self, *endpoints):
        return [request.data for request in self.requests if request.endpoint in endpoints]

    @property
    def prompts(self):
        return [body["prompt"] for body in self.requests_to("completion", "edit_message")]

    def answer(self, endpoint, body):
        """Store the next reply where this endpoint puts it, and return it with its message."""
        chat = self.chats[body["chat_session_id"]]
        reply = self.replies.pop(0) if self.replies else Reply()
        if endpoint in {"continue", "resume_stream"}:
            message = chat.messages[body["message_id"] - 1]
            message["fragments"][-1]["content"] += reply.text
            message["status"] = reply.status
            return reply, message
        sibling = body.get("child_message_id") or body.get("message_id")
        parent = chat.messages[sibling - 1]["parent_id"] if sibling else body["parent_message_id"]
        if "prompt" in body:
            parent = chat.add_prompt(parent, body["prompt"])["message_id"]
        return reply, chat.add_answer(parent, reply)


def as_reply(answer):
    return answer if isinstance(answer, Reply) else Reply(answer)


def _events(reply, message):
    ids = {"request_message_id": message["parent_id"], "response_message_id": message["message_id"]}
    yield "ready", ids
    if reply.busy:
        yield "hint", {"type": "error", "content": "Busy", "finish_reason": "generation_timeout"}
    elif reply.in_unknown_format:
        yield None, {"delta": reply.text}
    else:
        yield None, {"v": {"response": message | {"status": "WIP", "fragments": []}}}
        for fragment in message["fragments"]:
            text = fragment["content"]
            first, *rest = (text[at : at + PIECE_CHARS] for at in range(0, len(text), PIECE_CHARS))
            added = [fragment | {"content": first}]
            yield None, {"p": "response/fragments", "o": "APPEND", "v": added}
            for number, piece in enumerate(rest):
                yield (
                    None,
                    {"v": piece} | ({} if number else {"p": "response/fragments/-1/content"}),
                )
        yield None, {"p": "response/status", "o": "SET", "v": reply.status}
    yield "title", {"content": TITLE}
    yield "close", {"click_behavior": "none"}


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, *arguments):
        # The browser drops connections as it pleases.
        with suppress(OSError):
            super().__init__(*arguments, directory=Path(__file__).with_name("site"))

    def end_headers(self):
        # The live site's policy is unknown, so the extension has to work under a strict one.
        self.send_header("Content-Security-Policy", "default-src 'self'")
        super().end_headers()

    def translate_path(self, path):
        if path.startswith("/npm/"):
            self.directory, path = str(NODE_MODULES), path.removeprefix("/npm")
        return super().translate_path(path)

    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        if url.path != f"{API}history_messages":
            self.path = url.path if "." in url.path else "/index.html"
            return super().do_GET()
        query = dict(parse_qsl(url.query))
        site.requests.append(Request("history_messages", query))
        if site.history_is_down:
            return self.send_error(502)
        chat = site.chats[query["chat_session_id"]]
        return self.send_envelope(chat.history(query.get("cache_version")))

    def do_POST(self):
        site, endpoint = self.server.site, self.path.removeprefix(API)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        site.requests.append(Request(endpoint, body))
        if endpoint == "create":
            return self.send_envelope({"id": site.chat().id})
        return self.send_stream(site.chats[body["chat_session_id"]], *site.answer(endpoint, body))

    def send_envelope(self, data):
        envelope = {"code": 0, "msg": "", "data": {"biz_code": 0, "biz_msg": "", "biz_data": data}}
        if self.headers["Authorization"] != f"Bearer {SITE_TOKEN}":
            envelope = {"code": 40003, "msg": "INVALID_TOKEN", "data": None}
        self.begin("application/json")
        self.wfile.write(json.dumps(envelope).encode())

    def send_stream(self, chat, reply, message):
        chat.streaming.add(message["message_id"])
        self.begin("text/event-stream; charset=utf-8")
        events = list(_events(reply, message))
        try:
            for number, (name, data) in enumerate(events):
                if reply.gate and number == len(events) // 2:
                    reply.gate.wait(120)
                if name == "title":
                    chat.streaming.discard(message["message_id"])
                heading = f"event: {name}\n" if name else ""
                event = f"{heading}data: {json.dumps(data, ensure_ascii=False)}\n\n"
                self.wfile.write(event.encode())
        finally:
            chat.streaming.discard(message["message_id"])

    def begin(self, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_arguments):
        pass
