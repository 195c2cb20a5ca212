"""A stand-in for the language model: it records what DSH sends, and answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from uuid import uuid4


class Call(NamedTuple):
    """A reply that calls a tool."""

    name: str
    arguments: dict


class Thought(NamedTuple):
    """A reply that thinks before it answers."""

    thinking: str
    text: str


class Request:
    def __init__(self, session, body):
        self.session, self.body = session, body

    @property
    def blocks(self):
        contents = (message["content"] for message in self.body["messages"])
        return [block for content in contents for block in _blocks(content)]

    @property
    def texts(self):
        """The text blocks of all messages. The system prompt and tool results are apart."""
        return [block["text"] for block in self.blocks if block["type"] == "text"]

    @property
    def text(self):
        return "\n".join(self.texts)

    @property
    def memories(self):
        """The messages that Ecolink has added."""
        return [text for text in self.texts if text.startswith("<memory-")]

    @property
    def system(self):
        return "\n".join(block["text"] for block in _blocks(self.body.get("system", "")))

    @property
    def tools(self):
        return {tool["name"]: tool for tool in self.body.get("tools", [])}

    @property
    def tool_results(self):
        results = (block for block in self.blocks if block["type"] == "tool_result")
        return ["".join(part["text"] for part in _blocks(block["content"])) for block in results]


class ScriptedModel:
    """`script` holds the next replies: a text, a Call, a Thought, or a function of the Request.

    When it is empty, `otherwise` answers.
    """

    def __init__(self):
        self.requests, self.script, self.otherwise = [], [], "OK."
        self.earlier_sessions = set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.server.shutdown()
        self.server.server_close()

    def requests_of(self, session):
        return [request for request in self.requests if request.session == session]

    def end_scene(self):
        """A late turn of a session so far must not take the next test's lines."""
        self.script.clear()
        self.earlier_sessions |= {request.session for request in self.requests}

    def reply_to(self, request):
        if request.session in self.earlier_sessions:
            return self.otherwise
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else self.otherwise
        return reply(request) if callable(reply) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.headers["x-deepseek-harness-session-id"], body)
        events = list(_events(self.server.model.reply_to(request)))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for kind, data in events:
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode()
            )

    def log_message(self, *_arguments):
        pass


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _events(reply):
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid4().hex}", "role": "assistant", "content": [], "usage": usage}
    yield "message_start", {"message": message}
    for index, (block, deltas) in enumerate(_content(reply)):
        yield "content_block_start", {"index": index, "content_block": block}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "tool_use" if isinstance(reply, Call) else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


def _content(reply):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"call_{uuid4().hex}", "name": reply.name, "input": {}}
        yield block, [{"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}]
        return
    if isinstance(reply, Thought):
        delta = {"type": "thinking_delta", "thinking": reply.thinking}
        yield {"type": "thinking", "thinking": ""}, [delta]
        reply = reply.text
    # In pieces, so that a memory tag is split as a real stream splits it.
    pieces = (reply[start : start + 40] for start in range(0, len(reply), 40))
    yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": one} for one in pieces]
