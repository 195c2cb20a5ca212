"""A keep-alive HTTP client that adds almost nothing to the time that it measures."""

import json
import socket
import time
from typing import NamedTuple
from urllib.parse import urlencode


class Reply(NamedTuple):
    body: bytes
    ms: float

    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, service):
        self._socket = socket.create_connection(("127.0.0.1", service.port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")
        self._headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {service.token}\r\n"

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._replies.close()
        self._socket.close()

    def get(self, path, **query):
        return self._call(f"GET /api/v1{path}?{urlencode(query)}", b"")

    def post(self, path, **fields):
        return self._call(f"POST /api/v1{path}", json.dumps(fields, ensure_ascii=False).encode())

    def _call(self, target, body):
        head = f"{target} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n"
        request = f"{head}Content-Type: application/json\r\n\r\n".encode() + body
        start = time.perf_counter()
        self._socket.sendall(request)
        status, length = self._replies.readline(), 0
        while (line := self._replies.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        reply = Reply(self._replies.read(length), (time.perf_counter() - start) * 1000)
        assert status.startswith(b"HTTP/1.1 2"), (target, status, reply.body)
        return reply
