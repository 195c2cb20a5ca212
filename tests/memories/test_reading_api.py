from datetime import UTC, datetime

import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from memories.models import UNDATED
from memories.services.pools import pool_rename
from memories.text import digest_of
from tests.support.factories import make_artifact, make_fact

awkward = st.sampled_from(["\r\n", "\r", "\n", " ", "\t", "\ufeff", "\u2028", "🐈", "e\u0301", "%"])
any_text = st.lists(st.one_of(awkward, st.characters(codec="utf-8", min_codepoint=1))).map("".join)


def read_whole(api, path, **query):
    pages = [api.get(path, query).json()]
    while (offset := pages[-1]["nextOffset"]) is not None:
        later = {**query, "offset": offset, "version": pages[0]["version"]}
        pages.append(api.get(path, later).json())
    return "".join(page["content"] for page in pages)


def refs(api, **query):
    return [row["ref"] for row in api.get("/api/v1/entries", query).json()["items"]]


@given(text=any_text, limit=st.integers(1, 5000), as_artifact=st.booleans())
def test_any_accepted_text_comes_back_exactly_at_any_page_size(api, text, limit, as_artifact):
    if as_artifact:
        name = digest_of(text)
        saved = api.post("/api/v1/artifacts", {"name": name, "content": text, "requestId": name})
    else:
        saved = api.post("/api/v1/entries", {"content": text})

    if not text.strip():
        assert saved.status_code == 400
        return
    assert saved.json()["chars"] == len(text)
    assert read_whole(api, f"/api/v1/entries/{saved.json()['ref']}/content", limit=limit) == text


def test_a_row_has_the_promised_fields(api):
    pool_rename("chat-1", "图书角")
    fact = make_fact("🐈" * 81, "pet", pool="chat-1", at=datetime(2026, 11, 2, 9, 40, tzinfo=UTC))

    assert api.get("/api/v1/entries").json()["items"] == [
        {
            "id": str(fact.uuid),
            "ref": fact.ref,
            "key": "pet",
            "pool": "图书角",
            "poolId": "chat-1",
            "kind": "fact",
            "injectionPolicy": "manual",
            "private": False,
            "version": fact.version,
            "timestamp": "2026-11-02T09:40:00.000Z",
            "chars": 81,
            "preview": "🐈" * 80,
            "partial": True,
            "pinned": False,
            "archived": False,
        }
    ]
    assert len(fact.ref) <= 16
    assert len(fact.version) <= 12


def test_a_catalog_page_has_ten_rows_and_twenty_at_most(api):
    newest_first = [make_fact(f"Fact {number}").ref for number in range(25)][::-1]

    assert refs(api) == newest_first[:10]
    assert refs(api, limit=10**30) == newest_first[:20]
    last = api.get("/api/v1/entries", {"offset": 20}).json()
    assert (last["total"], len(last["items"]), last["nextOffset"]) == (25, 5, None)
    assert refs(api, offset=10**30) == []
    assert refs(api, offset="10.0", limit="5.0") == newest_first[10:15]


def test_undated_entries_come_last_and_show_no_time(api):
    dated, undated = make_fact("Dated"), make_fact("Undated", at=UNDATED)

    rows = api.get("/api/v1/entries").json()["items"]

    assert [row["ref"] for row in rows] == [dated.ref, undated.ref]
    assert rows[1]["timestamp"] is None


def test_a_catalog_that_changes_between_pages_asks_for_a_refresh(api):
    make_fact("One")
    revision = api.get("/api/v1/entries").json()["revision"]
    assert api.get("/api/v1/entries", {"revision": revision}).status_code == 200

    make_fact("Two")
    reply = api.get("/api/v1/entries", {"offset": 1, "revision": revision})

    assert (reply.status_code, reply.json()["error"]["code"]) == (409, "stale_revision")


def test_filters_narrow_the_catalog(api):
    pool_rename("chat-1", "图书角")
    local = make_fact("Local", "city", pool="chat-1")
    universal = make_fact("Everywhere", "name", universal=True)
    artifact = make_artifact()

    assert refs(api, pool="chat-1") == refs(api, pool="图书角") == [local.ref]
    assert refs(api, key="city") == [local.ref]
    assert refs(api, kind="artifact") == [artifact.ref]
    assert refs(api, injectionPolicy="universal", pool="shared") == [universal.ref]


def test_a_body_page_has_2000_code_points_and_4000_at_most(api):
    path = f"/api/v1/entries/{make_artifact(content='🐈' * 9000).ref}/content"

    assert api.get(path).json()["nextOffset"] == 2000
    assert api.get(path, {"limit": 9000}).json()["content"] == "🐈" * 4000
    assert api.get(path, {"offset": 9001}).status_code == 400


def test_pages_of_two_versions_are_never_mixed(api):
    old = make_fact("a" * 3000, "long")
    new = make_fact("b" * 3000, "long")

    reply = api.get(f"/api/v1/entries/{old.ref}/content", {"offset": 2000, "version": old.version})

    assert reply.status_code == 409
    assert reply.json()["error"]["version"] == new.version


def test_earlier_versions_are_listed_and_readable(api):
    make_fact("第一稿\r\n", "draft")
    path = f"/api/v1/entries/{make_fact('Second', 'draft').ref}/versions"

    listed = api.get(path).json()["items"]

    assert [(item["number"], item["chars"]) for item in listed] == [(1, 5), (2, 6)]
    assert read_whole(api, f"{path}/1/content", limit=2) == "第一稿\r\n"
    assert api.get(f"{path}/3/content").status_code == 404
    assert api.get(f"{path}/{10**30}/content").status_code == 404


@pytest.mark.parametrize("handle", ["ref", "uuid", "key"])
@pytest.mark.parametrize("part", ["content", "versions/1/content"])
def test_an_entry_is_found_by_ref_id_or_whole_name(api, handle, part):
    artifact = make_artifact("笔记/图书角 系统方案")

    page = api.get(f"/api/v1/entries/{getattr(artifact, handle)}/{part}").json()

    assert page["ref"] == artifact.ref


def test_a_shared_name_gives_candidates_and_no_body(api):
    twins = {make_fact("Xiamen", "city").ref, make_fact("Hangzhou", "city", pool="trip").ref}

    error = api.get("/api/v1/entries/city/content").json()["error"]

    assert error["code"] == "ambiguous"
    assert {row["ref"] for row in error["items"]} == twins
    assert api.get("/api/v1/entries/cit/content").status_code == 404


def test_status_counts_entries_outside_the_trash(api):
    make_fact("Archived", archived=True)
    gone = make_fact("Gone")
    assert api.delete(f"/api/v1/entries/{gone.ref}?version={gone.version}").status_code == 204

    status = api.get("/api/v1/status").json()

    assert (status["entries"], status["readOnly"]) == (1, False)
    assert api.get(f"/api/v1/entries/{gone.ref}/content").status_code == 404


def test_an_unknown_pool_is_an_error_with_near_names(api):
    api.post("/api/v1/entries", {"content": "Uses Saga", "pool": "shop"})

    reply = api.get("/api/v1/entries", {"pool": "shpo"})

    error = reply.json()["error"]
    assert (reply.status_code, error["code"], error["near"]) == (400, "unknown_pool", ["shop"])
    assert len(refs(api, pool="Shop")) == 1


def test_private_entries_can_be_listed_apart(api):
    public, private = make_fact("Likes tea"), make_fact("Likes gin", private=True)

    assert (refs(api, private="true"), refs(api, private="false")) == ([private.ref], [public.ref])
    assert api.get("/api/v1/entries", {"private": "no"}).status_code == 400


def test_since_takes_a_date_or_a_time(api, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    old = make_fact("Old", at=datetime(2026, 3, 1, 15, tzinfo=UTC))
    new = make_fact("New", at=datetime(2026, 3, 1, 17, tzinfo=UTC))

    assert refs(api, since="2026-03-02") == refs(api, since="2026-03-01T16:00Z") == [new.ref]
    assert refs(api, since="0001-01-01") == [new.ref, old.ref]
    assert refs(api, since="9999-12-31T23:59-08:00") == []
    assert api.get("/api/v1/entries", {"since": "March"}).status_code == 400


def test_a_revision_is_not_used_again_when_the_pool_goes_back_in_time(api):
    with transaction.atomic():
        make_fact("Undone")
        undone = api.get("/api/v1/entries").json()["revision"]
        transaction.set_rollback(True)
    make_fact("Another")

    assert api.get("/api/v1/entries", {"revision": undone}).status_code == 409


INTRO = "# 方案\n\n" + "背景介绍，与问题无关。" * 300 + "\n\n"
ROLLBACK = "## 回滚\n\n先停止写入，再恢复数据库快照。\n\n"
CODE = "```sh\n" + "echo restore\n" * 400 + "```\n"


@pytest.fixture
def plan(db):
    return f"/api/v1/entries/{make_artifact(content=INTRO + ROLLBACK + CODE).ref}"


def test_a_query_starts_the_page_at_the_best_passage(api, plan):
    def page(**query):
        return api.get(f"{plan}/content", {"query": "怎么恢复快照？", **query}).json()

    assert page()["content"].startswith(ROLLBACK)
    assert page()["offset"] == len(INTRO)
    assert page(limit=4)["content"] == "恢复数据"
    assert page(offset=0)["offset"] == page(query="zebra")["offset"] == 0


def test_an_outline_gives_the_range_of_each_heading(api, plan):
    assert api.get(f"{plan}/outline").json()["items"] == [
        {"title": "方案", "level": 1, "offset": 0, "chars": len(INTRO + ROLLBACK + CODE)},
        {"title": "回滚", "level": 2, "offset": len(INTRO), "chars": len(ROLLBACK + CODE)},
    ]


def test_pages_for_reading_end_on_whole_lines_and_reopen_their_fence(api, plan):
    first = api.get(f"{plan}/content", {"blocks": "true", "offset": len(INTRO)}).json()
    second = api.get(f"{plan}/content", {"blocks": "true", "offset": first["nextOffset"]}).json()

    assert first["content"].endswith("echo restore\n")
    assert (first["reopen"], second["reopen"]) == ("", "```sh\n")
    assert read_whole(api, f"{plan}/content", blocks="true") == INTRO + ROLLBACK + CODE


def test_a_page_has_the_sources_of_its_text(api):
    sources = [{"index": 1, "title": "Tea", "url": "https://example.com/tea"}]
    artifact = make_artifact(content="Green[citation:1]")
    artifact.versions.update(sources=sources)

    assert api.get(f"/api/v1/entries/{artifact.ref}/content").json()["sources"] == sources
