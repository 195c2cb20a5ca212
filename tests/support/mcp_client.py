"""The MCP SDK's own client, connected to a real `ecolink mcp`."""

import json
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        return {"isError": result.is_error, **json.loads(result.content[0].text)}


def connect(ecolink, *arguments, mode="auto"):
    command, *rest = [*ecolink.command, "mcp", *arguments]
    # A Windows console's encoding must not reach the protocol.
    env = ecolink.env | {"PYTHONUTF8": "0", "PYTHONIOENCODING": "gbk"}
    return launch(command=command, args=rest, env=env, cwd=ecolink.folder, mode=mode)


@contextmanager
def launch(mode="auto", **parameters):
    server = StdioServerParameters(**parameters)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Agent(portal, client)
