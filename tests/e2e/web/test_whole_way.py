"""From the web chat to DSH's model, and back."""

from playwright.sync_api import expect

from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import ScriptedModel
from tests.e2e.sidebar.panel import Panel

ANSWER = "## 阳台番茄\n\nWater **twice** a day.\n\n```python\nwater(ml=300)\n```"


def test_a_saved_answer_reaches_dshs_model_and_a_pushed_fact_is_recalled_on_the_web(web, page):
    with ScriptedModel() as model, Dsh(web.ecolink, model, web.service.url) as dsh:
        host = dsh.web()
        panel = Panel(page, host).open()
        tab = web.chat()
        tab.send("A plan, please", ANSWER)

        tab.editor().save_as("番茄 plan")

        expect(panel.row("番茄 plan")).to_be_visible()
        panel.preview("番茄 plan")
        panel.inject()
        assert ANSWER in panel.send("Follow the plan").text

        pushed = host.command(host.new_session(), "/ecolink-push The greenhouse heater needs oil")
        assert pushed["kind"] == "success"

    assert "The greenhouse heater needs oil" in tab.send("What does the greenhouse heater need?")
