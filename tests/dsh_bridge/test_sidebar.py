"""The calls that only the sidebar makes."""

import pytest

from memories.models import Entry
from tests.injections.host import Chat
from tests.support.factories import make_artifact, make_fact, make_project

TABLE = "| 项目 | 金额 |\n|---|---|\n" + "| 房租 | 15000 |\n" * 400
GUIDE = "".join(f"## Step {n}\n\n" + f"Words of step {n}.\n\n" * 40 for n in range(12))


@pytest.fixture
def read(api):
    def read(entry, **asked):
        asked |= {"conversation": "chat", "ref": entry.ref}
        return api.get("/api/v1/sidebar/page", asked).json()

    return read


def test_pages_add_up_to_the_text_either_way_and_each_can_be_drawn_and_injected(api, read):
    text = GUIDE + TABLE
    entry = make_artifact(content=text)
    pages = [read(entry)]
    while offset := pages[-1]["nextOffset"]:
        pages.append(read(entry, offset=offset))
    assert "".join(page["content"] for page in pages) == text
    assert all(page["content"].endswith("\n") for page in pages)
    assert all(page["quote"]["page"]["limit"] == len(page["content"]) for page in pages)
    assert pages[-1]["markdown"].startswith("| 项目 | 金额 |\n|---|---|\n| 房租")

    backwards = pages[-1:]
    while offset := backwards[0]["offset"]:
        backwards.insert(0, read(entry, before=offset))
    assert "".join(page["content"] for page in backwards) == text


def test_a_page_is_no_longer_than_any_other_readers_whatever_the_budget(api, read):
    Chat(api, budget=100_000).report()
    assert 3000 < len(read(make_artifact(content=GUIDE))["content"]) <= 4000


def test_a_search_opens_at_its_match_unless_that_is_on_the_first_page(read):
    entry = make_artifact(content=f"A Heron came.\n\n{GUIDE}## End\n\nA Zeppelin landed.")
    near, far = read(entry, query="heron"), read(entry, query="zeppelin")
    assert (near["offset"], near["matches"]) == (0, ["Heron"])
    assert (far["section"], far["matches"]) == ("End", ["Zeppelin"])


def test_citations_outside_code_become_links_that_no_address_can_break_out_of(read):
    entry = make_artifact(content="Rain [citation:1] `[citation:1]` [citation:7]")
    entry.versions.update(sources=[{"index": 1, "title": "", "url": "https://a.cn/x)![y](z"}])
    link = "[&#91;1&#93;](https://a.cn/x%29%21%5By%5D%28z)"
    assert read(entry)["markdown"] == f"Rain {link} `[citation:1]` [citation:7]"


def test_several_entries_are_classified_together_or_not_at_all(api):
    entries = [make_fact("In the project", pool=make_project()), make_fact("Shared")]

    def classify(reach):
        seen = [{"ref": entry.ref, "version": entry.version} for entry in entries]
        status = api.post("/api/v1/sidebar/reach", {"reach": reach, "entries": seen}).status_code
        return status, {entry.reach for entry in Entry.objects.all()}

    assert classify("project") == (400, {"manual"})
    assert classify("private") == (204, {"private"})
    assert classify("universal") == (409, {"private"})
