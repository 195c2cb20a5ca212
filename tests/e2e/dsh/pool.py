"""A user's actions on the pool, by REST."""

from urllib.parse import quote
from uuid import uuid4

from tests.support.waiting import eventually


class Pool:
    def __init__(self, service):
        self.api = service.api

    def fact(self, content, key=None, *, universal=False):
        row = self._json("POST", "/entries", json={"content": content, "key": key})
        return self.change(row, injectionPolicy="universal") if universal else row

    def artifact(self, name, content):
        body = {"name": name, "content": content, "requestId": uuid4().hex}
        return self._json("POST", "/artifacts", json=body)

    def change(self, row, **parts):
        return self._json(
            "PATCH", f"/entries/{row['ref']}", json={"version": row["version"], **parts}
        )

    def rows(self, **filters):
        return self._json("GET", "/entries", params=filters)["items"]

    def trash_universal(self):
        for row in self.rows(injectionPolicy="universal"):
            self.api.delete(f"/entries/{row['ref']}", params={"version": row["version"]})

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
