"""The plugin's side of the step protocol, for tests that need no real DSH."""

from urllib.parse import quote


class Chat:
    """One conversation: it reports its log, and logs whatever a step returns."""

    def __init__(self, api, handle="chat", *, budget=3000, **report):
        self.api, self.handle, self.log = api, handle, []
        self.path = f"/api/v1/conversations/{quote(handle, safe='')}"
        self.facts = {"host": {"version": "0.2.1-rc.2", "budget": budget}, "begun": False, **report}

    def report(self, call="report", **changed):
        body = {"conversation": self.handle, "log": self.log, **self.facts, **changed}
        reply = self.api.post(f"/api/v1/bridge/{call}", body)
        assert reply.status_code < 300, reply.content
        return reply

    def step(self):
        """The texts that the model is given in one more step."""
        messages = self.report("step").json()["messages"]
        self.facts["begun"] = True
        self.log += [
            {"id": m["id"], "fingerprint": m["fingerprint"]} for m in messages if "id" in m
        ]
        self.report()
        return [message["text"] for message in messages]

    def compact(self):
        self.log = [item | {"visible": False} for item in self.log]
        self.report()

    def fork(self, handle="fork"):
        fork = Chat(self.api, handle, begun=self.facts["begun"], derived=True)
        fork.log = list(self.log)
        fork.report()
        return fork

    def click(self, entry, **options):
        body = {"ref": entry.ref, "version": entry.version, **options}
        return self.api.post(f"{self.path}/snapshots", body)

    def cancel(self, snapshot):
        return self.api.delete(f"{self.path}/snapshots/{snapshot['id']}")

    def quote(self, entry, **options):
        asked = {"ref": entry.ref, "version": entry.version, **options}
        return self.api.get(f"{self.path}/quote", asked).json()

    def state(self, **options):
        return self.api.get(f"{self.path}/state", options).json()

    def statuses(self):
        return [snapshot["status"] for snapshot in self.state()["snapshots"]]
