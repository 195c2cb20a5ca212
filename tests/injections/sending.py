"""The extension's side of recall."""

from itertools import count

from tests.artifacts.chatting import WebChat


class Sender(WebChat):
    def __init__(self, client, conversation="chat"):
        super().__init__(client, conversation)
        self._answers = count(2, 2)

    def asks(self, prompt, **more):
        reply = self.post("/recall", prompt=prompt, **more)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    def sends(self, prompt, answer=None, **more):
        """Ask, and have the site accept the message."""
        return self.confirms(self.asks(prompt, **more), answer)

    def confirms(self, reply, answer=None):
        answer = answer or next(self._answers)
        ids = {"responseMessageId": answer, "requestMessageId": answer - 1}
        assert self.post(f"/recall/{reply['id']}/sent", **ids).status_code == 204
        return reply


def keys(reply):
    return [row["key"] for row in reply["items"]]


def sent(reply):
    return {row["preview"] for row in reply["items"]}


def offered(reply):
    return {row["key"]: row["reason"] for row in reply["offers"]}
