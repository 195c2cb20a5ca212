"""A user's actions on the pool, by REST."""

from datetime import UTC, datetime
from urllib.parse import quote
from uuid import uuid4

from tests.artifacts.samples import history, message
from tests.support.waiting import eventually


class Pool:
    def __init__(self, service):
        self.api = service.api

    def fact(self, content, key=None, *, universal=False, **more):
        row = self._json("POST", "/entries", json={"content": content, "key": key, **more})
        return self.change(row, injectionPolicy="universal") if universal else row

    def artifact(self, name, content, **more):
        body = {"name": name, "content": content, "requestId": uuid4().hex, **more}
        return self._json("POST", "/artifacts", json=body)

    def change(self, row, **parts):
        return self._json(
            "PATCH", f"/entries/{row['ref']}", json={"version": row["version"], **parts}
        )

    def rows(self, **filters):
        return self._json("GET", "/entries", params=filters)["items"]

    def text(self, row):
        return self._json("GET", f"/entries/{row['ref']}/content", params={"limit": 4000})[
            "content"
        ]

    def trash(self, row):
        self.api.delete(f"/entries/{row['ref']}", params={"version": row["version"]})

    def trash_universal(self):
        for row in self.rows(injectionPolicy="universal"):
            self.trash(row)

    def web_answer(self, chat, text, title=None):
        """A web chat's first answer, as the extension reports it."""
        raw = history(message(2, None, text, at=datetime.now(UTC)), title=title)
        self._json("POST", "/captures", json={"kind": "history", "conversation": chat, "raw": raw})

    def click(self, session, row, **options):
        body = {"ref": row["ref"], "version": row["version"], **options}
        return self._json("POST", f"/conversations/{quote(session)}/snapshots", json=body)

    def state(self, session):
        return self._json("GET", f"/conversations/{quote(session)}/state")

    def statuses(self, session):
        return [snapshot["status"] for snapshot in self.state(session)["snapshots"]]

    def wait_for(self, session, *statuses):
        eventually(lambda: self.statuses(session) == list(statuses))

    def _json(self, method, path, **options):
        return self.api.request(method, path, **options).raise_for_status().json()
