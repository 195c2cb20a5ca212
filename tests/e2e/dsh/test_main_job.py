"""From a dsh-ecolink folder to a model's request, through every part that a user touches."""

import json

from playwright.sync_api import expect

from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import Call
from tests.support.installation import CASES

NAME = "春季 旅行计划"
PLAN = "".join(f"## 第 {day} 天\r\n\r\n- 早起看日出 🌄，午后喝茶。  \n" for day in range(1, 200))


def keep_reading(request):
    page = json.loads(request.tool_results[-1])
    if page["nextOffset"] is None:
        return "I have read it all."
    following = {"ref": page["ref"], "version": page["version"], "offset": page["nextOffset"]}
    return Call("ecolink_memory", {"action": "read", **following})


def test_imported_saved_and_reclassified_memories_reach_the_model(ecolink, model, page):
    ecolink.run("import", CASES / "dsh-ecolink-pool")
    service = ecolink.serve()
    pool = Pool(service)
    pool.artifact(NAME, PLAN)
    facts = pool.rows(kind="fact", injectionPolicy="manual", limit=20)
    chosen, *manual = (row for row in facts if row["key"] and not row["archived"])

    page.goto(service.sign_in_link)
    page.goto(f"{service.url}/admin/memories/entry/")
    row = page.get_by_role("row").filter(has_text=chosen["preview"])
    row.get_by_role("button", name="Universal").click()
    expect(row.get_by_role("button", name="Universal", pressed=True)).to_be_visible()
    universal = pool.rows(injectionPolicy="universal")
    assert chosen["ref"] in [row["ref"] for row in universal]

    model.script.append(Call("ecolink_memory", {"action": "read", "key": NAME}))
    model.otherwise = keep_reading
    with Dsh(ecolink, model, service.url) as dsh:
        assert "I have read it all." in dsh.headless("What is my plan?").stdout

    last = model.requests[-1]
    assert [last.text.count(row["preview"]) for row in universal] == [1] * len(universal)
    assert [row["key"] for row in manual if row["preview"] in last.text + last.system] == []
    assert len(last.tool_results) > 2
    assert "".join(json.loads(result)["content"] for result in last.tool_results) == PLAN
