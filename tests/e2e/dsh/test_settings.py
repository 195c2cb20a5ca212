"""The `adapter:` settings and the installer, in a real host."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memories.harvest.tags import instruction
from memories.wording import command
from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import ScriptedModel
from tests.support.installation import Installation
from tests.support.tags import tag


@pytest.fixture(scope="module")
def installed(tmp_path_factory, migrated_home):
    folder = tmp_path_factory.mktemp("settings")
    with Installation(folder, copy_of=migrated_home) as ecolink, ScriptedModel() as model:
        service = ecolink.serve()
        Pool(service).fact("Prefers short answers", universal=True)
        with Dsh(ecolink, model, service.url) as dsh:
            yield dsh, Pool(service)


def parts_of(request):
    present = {
        "opening": "Prefers short answers" in request.text,
        "instruction": instruction() in request.system,
        "tool": "ecolink_memory" in request.tools,
    }
    return {part for part in present if present[part]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"enabled": False}, set()),
        ({"instructionEnabled": False, "injectEnabled": True}, {"opening", "tool"}),
        (
            {"enabled": True, "instructionEnabled": True, "contentInjectionEnabled": True},
            {"opening", "instruction", "tool"},
        ),
    ],
)
def test_each_switch_governs_its_own_part(installed, settings, expected):
    dsh, pool = installed
    key = f"parts_{len(expected)}"
    dsh.model.script.append(tag(key, "Rides a tandem"))
    dsh.headless("Hello", **settings)

    assert parts_of(dsh.model.requests[-1]) == expected
    # No waiting: the host must not exit before the tag is stored.
    assert len(pool.rows(key=key)) == (1 if expected else 0)


def test_without_the_opening_clicks_still_work_within_the_hosts_budget(installed):
    dsh, pool = installed
    host = dsh.web(injectEnabled=False, maxInjectionChars=5000)
    session = host.new_session()
    host.prompt(session)
    pool.click(session, pool.fact("长" * 4500))
    request = host.prompt(session)
    host.stop()

    assert parts_of(request) == {"instruction", "tool"}
    assert "长" * 4500 in request.text
    assert pool.state(session)["opening"] == "off"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"maxInjectionChars": "lots"}, "adapter.maxInjectionChars"),
        ({"poolPath": "~/.dsh-memory/memory.json"}, command("import")),
    ],
)
def test_a_wrong_setting_is_named_and_the_turn_goes_on(installed, settings, advice):
    dsh, _pool = installed
    host = dsh.web(**settings)
    session = host.new_session()

    assert parts_of(host.prompt(session)) == set()
    assert advice in host.command(session, "/ecolink-list")["text"]
    assert advice in host.log()
    host.stop()


def test_a_device_token_serves_in_place_of_the_local_one(installed):
    dsh, _pool = installed
    dsh.headless("Hello", serviceToken="not-the-token")
    assert "opening" not in parts_of(dsh.model.requests[-1])

    printed = dsh.ecolink.run("token", "add", "laptop").stdout
    dsh.headless("Hello", serviceToken=max(printed.split(), key=len))
    assert "opening" in parts_of(dsh.model.requests[-1])


def test_the_original_adapter_is_disabled_until_uninstalling(ecolink, model):
    adapter = ecolink.folder / "adapter.mjs"
    adapter.write_text(
        'export const inject = ["systemPrompt"];\n'
        "export const apply = (ctx) => void ctx.systemPrompt.section("
        '{ name: "old", order: 3300, text: "The original is here." });',
        "utf-8",
    )
    patch = ecolink.user_home / ".dsh" / "cordis.patch.yml"
    patch.parent.mkdir()
    own = (
        "# My rows\n"
        f"- insert: [{{id: ecolink-adapter, name: '{adapter.as_uri()}'}}]\n"
        "- id: office-to-pdf\n"
        "  disabled: !!js 1 + 1 === 2\n"
    )
    patch.write_text(own, "utf-8")
    with Dsh(ecolink, model, ecolink.serve().url) as dsh:
        dsh.headless("Hello")
        ecolink.run("dsh", "uninstall")
        dsh.headless("Hello")

    installed, uninstalled = model.requests
    assert "ecolink_memory" in installed.tools
    assert "The original is here." not in installed.system
    assert "ecolink_memory" not in uninstalled.tools
    assert "The original is here." in uninstalled.system
    assert patch.read_text("utf-8") == own


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.tokens.add(self.headers["authorization"].removeprefix("Bearer").strip())
        self.send_error(503)

    def log_message(self, *_arguments):
        pass


def test_a_service_elsewhere_gets_its_own_token_and_never_the_local_one(installed):
    dsh, _pool = installed
    try:
        # On this machine, but not one of the addresses that the plugin takes for its own.
        elsewhere = ThreadingHTTPServer(("127.0.0.2", 0), Recorder)
    except OSError:
        pytest.skip("This system has only one loopback address")
    with elsewhere:
        elsewhere.tokens, url = set(), f"http://127.0.0.2:{elsewhere.server_port}"
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        dsh.headless("Hello", serviceUrl=url, serviceAutoStart=True)
        dsh.headless("Hello", serviceUrl=url, serviceToken="made-for-it")
        elsewhere.shutdown()

    assert elsewhere.tokens == {"", "made-for-it"}
    assert "opening" not in parts_of(dsh.model.requests[-1])
