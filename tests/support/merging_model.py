"""A stand-in for an OpenAI-compatible endpoint, which merges the facts that mention tea."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MERGED = "Drinks tea every day, green if possible"


def facts_in(task):
    return [json.loads(line) for line in task.splitlines() if line.startswith('{"id"')]


def reply_to(task, text=MERGED):
    ids = [fact["id"] for fact in facts_in(task) if "tea" in fact["text"]]
    return json.dumps({"merges": [{"ids": ids, "text": text}] if ids else []}, indent=2)


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return 200, [json.dumps({"choices": [choice]})]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        task = body["messages"][0]["content"]
        self.server.requests.append(
            {"path": self.path, "headers": self.headers, "task": task} | body
        )
        status, chunks = self.server.answer(task)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk.encode())

    def log_message(self, *_arguments):
        pass


class MergingModel(ThreadingHTTPServer):
    """Replace `answer` to script it: it takes the task, and gives a status and a body's chunks."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, task):
        return completion(reply_to(task))

    def answer_when_released(self, task):
        self.released.wait(60)
        return completion(reply_to(task))

    def __exit__(self, *_error):
        self.released.set()
        self.shutdown()
        self.server_close()
