"""A web chat, as the extension reports it."""

from itertools import count

from tests.artifacts.samples import stream


class WebChat:
    def __init__(self, client, conversation="chat"):
        self.client = client
        self.conversation = conversation
        self._ids = count(2, 2)

    def post(self, path, /, **body):
        return self.client.post(f"/api/v1{path}", {"conversation": self.conversation, **body})

    def capture(self, kind, raw, **more):
        reply = self.post("/captures", kind=kind, raw=raw, **more)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    def says(self, text, *, at=None, **more):
        """Capture a new answer, and return its chips."""
        reply = self.capture("stream", stream(text, next(self._ids), at=at), **more)
        return reply["answers"][0]["tags"]

    def status_of(self, text, **more):
        (chip,) = self.says(text, **more)
        return chip["status"]

    def undo(self, row):
        return self.post("/captures/undo", ref=row["ref"], version=row["version"])
