import pytest

from memories.models import SHARED, Entry, Pool, Version
from memories.services.organising import entries_move
from memories.text import MAX_CONTENT_BYTES

BODY = '  # 方案\r\n\r\n```html\r\n<DSM:memory_write key="k">v</DSM:memory_write>\r\n```\t\n\n'


def save(api, request_id, content=BODY, name="图书角 方案", **more):
    body = {"name": name, "content": content, "requestId": request_id, **more}
    return api.post("/api/v1/artifacts", body)


def test_an_artifact_is_stored_exactly_as_manual_and_its_tags_are_left_alone(api):
    row = save(api, "first").json()

    assert (row["kind"], row["injectionPolicy"], row["duplicate"]) == ("artifact", "manual", False)
    assert Entry.objects.get().current_version().content == BODY


def test_a_name_in_use_needs_the_current_version(api):
    first = save(api, "first").json()

    unasked = save(api, "second", "New")
    stale = save(api, "second", "New", expectedVersion="old")
    confirmed = save(api, "second", "New", expectedVersion=unasked.json()["error"]["version"])

    assert (unasked.status_code, stale.status_code, confirmed.status_code) == (409, 409, 200)
    assert unasked.json()["error"]["ref"] == confirmed.json()["ref"] == first["ref"]
    assert [version.content for version in Version.objects.order_by("number")] == [BODY, "New"]


def test_a_repeated_request_returns_its_first_result_even_after_a_later_save(api):
    first = save(api, "first").json()
    save(api, "second", "New", expectedVersion=first["version"])

    assert save(api, "first").json() == {**first, "duplicate": True}
    assert Entry.objects.get().current_version().content == "New"


@pytest.mark.parametrize("other", [{"name": "Another"}, {"content": "Another"}])
def test_a_request_id_cannot_be_used_for_something_else(api, other):
    save(api, "first")

    reply = save(api, "first", **other)

    assert (reply.status_code, reply.json()["error"]["code"]) == (409, "request_reused")
    assert Version.objects.count() == 1


def test_saving_unchanged_text_makes_no_version(api):
    first = save(api, "first").json()

    again = save(api, "second", expectedVersion=first["version"]).json()

    assert again["version"] == first["version"]


def test_a_confirmation_for_a_deleted_artifact_is_refused(api):
    first = save(api, "first").json()
    api.delete(f"/api/v1/entries/{first['ref']}?version={first['version']}")

    assert save(api, "second", "New", expectedVersion=first["version"]).status_code == 409
    assert save(api, "second", "New").status_code == 201


def test_the_limit_is_on_the_text_and_not_on_its_json(api):
    escaped_sixfold = "x" + "\x01" * (MAX_CONTENT_BYTES - 1)

    assert save(api, "fits", escaped_sixfold).status_code == 201
    assert save(api, "over", escaped_sixfold + "x", name="Larger").status_code == 413


@pytest.mark.parametrize("wrong", [{"content": " \r\n"}, {"name": " "}, {"requestId": ""}])
def test_blank_parts_are_refused(api, wrong):
    assert save(api, "first", **wrong).status_code == 400


def test_each_project_may_have_an_artifact_of_one_name(api):
    rows = [save(api, pool, pool=pool).json() for pool in ("shop", "博客")]

    assert [row["pool"] for row in rows] == ["shop", "博客"]


def test_a_refused_save_makes_no_pool(api):
    assert save(api, "first", " ", pool="shop").status_code == 400
    assert not Pool.objects.filter(kind=Pool.Kind.PROJECT).exclude(id=SHARED).exists()


@pytest.fixture(params=[None, "shop"])
def moved(request, api):
    """The pool that an artifact was saved to, and has left."""
    save(api, "first", pool=request.param)
    entries_move(Entry.objects.all(), "archive")
    return request.param


def test_the_name_of_a_moved_artifact_asks_and_then_saves_where_it_lives(api, moved):
    refusal = save(api, "second", "New", pool=moved).json()["error"]
    row = save(api, "second", "New", pool=moved, expectedVersion=refusal["version"]).json()

    assert (refusal["code"], refusal["elsewhere"]) == ("name_in_use", True)
    assert (row["poolId"], Entry.objects.get().number) == ("archive", 2)


def test_the_user_may_want_a_separate_artifact_of_a_moved_one_s_name(api, moved):
    assert save(api, "second", "New", pool=moved, separate=True).status_code == 201
    assert Entry.objects.count() == 2


def test_an_artifact_stays_private_through_a_save_that_does_not_say(api):
    first = save(api, "first", private=True).json()
    save(api, "second", "New", expectedVersion=first["version"])

    assert Entry.objects.get().private


def test_sources_are_kept_beside_the_text_and_must_be_web_addresses(api):
    source = {"index": 1, "title": "步道", "url": "https://example.org/1"}

    assert save(api, "bad", sources=[source | {"url": "javascript:alert(1)"}]).status_code == 400
    save(api, "good", "Long[citation:1]", sources=[source])

    version = Version.objects.get()
    assert (version.content, version.sources) == ("Long[citation:1]", [source])


def test_an_answer_that_is_saved_again_gains_the_sources_that_it_lacked(api):
    source = {"index": 1, "title": "步道", "url": "https://example.org/1"}
    version = save(api, "first", "Long[citation:1]").json()["version"]

    save(api, "second", "Long[citation:1]", sources=[source], expectedVersion=version)

    assert Version.objects.get().sources == [source]


def test_a_text_that_was_edited_in_a_textarea_gets_its_line_ends_back(api):
    save(api, "first", "one\n2\nthree\n", editedFrom="one\r\ntwo\rthree\n")

    assert Version.objects.get().content == "one\r\n2\rthree\n"
