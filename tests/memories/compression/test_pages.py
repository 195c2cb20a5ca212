import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.compression.model_api import Run
from memories.compression.proposals import merges_waiting
from memories.models import Entry, Merge
from tests.memories.compression.helpers import add, found, task
from tests.support.factories import edit, make_fact, text_of
from tests.support.merging_model import MERGED, facts_in, reply_to
from tests.support.waiting import eventually

PAGES = "/admin/memories/merge/"
in_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture
def press(owner_client):
    """Press a button, wait for any work that it starts, and return the page that follows."""

    def press(path, **form):
        response = owner_client.post(PAGES + path, form, headers={"Referer": PAGES})
        if Run.current:
            Run.current.join(60)
        return owner_client.get(response.url).text if response.status_code == 302 else response.text

    return press


def add_pairs(count):
    for number in range(count):
        add(f"Fact{number}", f"Fact{number}")
    return found()


@pytest.mark.parametrize(
    "path", ["", "ask/", "1/", "api/", "progress/", "search/", "send/", "settle/"]
)
def test_strangers_are_sent_to_sign_in(db, client, path):
    assert client.post(PAGES + path).url.startswith("/admin/login/")


@pytest.mark.parametrize("path", ["search/", "send/", "settle/", "stop/"])
def test_a_link_starts_nothing(owner_client, path):
    assert owner_client.get(PAGES + path).status_code == 405


def test_a_search_shows_what_differs_and_where_the_result_goes(press):
    make_fact("The <b>database</b> listens on port 5432", "db_port")
    make_fact("The <b>database</b> listens on port 5433", "port", pool="shop")
    html = press("search/")
    assert "Proposed 1 merge." in html
    assert "The &lt;b&gt;database&lt;/b&gt; listens on port <mark>5432</mark>" in html
    for part in ("A number differs", "Different pools", "<dd>db_port</dd>", "<dd>shared</dd>"):
        assert part in html


def test_the_list_costs_the_same_however_many_merges_it_shows(owner_client):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner_client.get(PAGES)
        return len(captured)

    add("Likes tea", "Likes tea")
    found()
    queries()
    few = queries()
    add_pairs(25)
    assert queries() <= few


def test_one_outdated_merge_does_not_hold_up_the_others_ticked(owner_client, press):
    merges = add_pairs(3)
    edit(merges[0].result, content="Changed")
    assert "Out of date" in owner_client.get(PAGES).text
    html = press("settle/", accept="ticked", ticked=[merges[0].id, merges[1].id])
    assert "Accepted 1 merge." in html
    assert "Skipped 1. A fact has changed" in html
    assert set(merges_waiting()) == {merges[0], merges[2]}


def test_a_merges_own_button_ignores_the_ticks(press):
    one, other = add_pairs(2)
    assert "Rejected 1 merge." in press("settle/", reject=one.id, ticked=[other.id])
    assert list(merges_waiting()) == [other]


def test_a_whole_tab_is_accepted_and_undone_as_far_as_the_user_saw_it(press):
    add("Is allergic to peanuts", "Is not allergic to peanuts")
    *_, seen, unseen, doubtful = add_pairs(25)
    assert "Accepted 24 merges." in press("settle/", accept="all", tab="repeats", newest=seen.id)
    assert "Accepted 1 " in press("settle/", accept="all", tab="repeats", newest=doubtful.id)
    assert list(merges_waiting()) == [doubtful]
    assert "Undid 25 merges." in press("settle/", undo="all", tab="accepted", newest=unseen.id)
    assert Entry.objects.live().count() == 52


def test_stale_or_odd_requests_get_a_page(owner_client, press):
    assert "settled or withdrawn" in press("settle/", accept=12345)
    assert "Tick at least one" in press("settle/", accept="ticked", ticked=["x", "9" * 30])
    for path in ("?tab=x&page=x", "?page=-9", "ask/?part=99&pool=%00", "12345/", "9" * 30 + "/"):
        assert owner_client.get(PAGES + path, follow=True).status_code == 200


def test_amending_keeps_the_line_ends_of_an_untouched_text(press):
    one, other = add("Line one\nline two\r\n", "Line one\nline two\r\n")
    form = {"stays": one.id, "included": [one.id, other.id]}
    press(f"{found()[0].id}/", content="Line one\r\nline two\r\n", **form)
    assert (Entry.objects.live().get().number, text_of(one)) == (1, "Line one\nline two\r\n")


def test_a_refused_amendment_keeps_what_was_typed(press):
    one, _other = add("Likes tea", "Likes tea")
    html = press(f"{found()[0].id}/", content="My own words", stays=one.id, included=[one.id])
    assert "at least one other" in html
    assert "My own words</textarea>" in html


def test_a_pasted_reply_is_proposed_and_a_broken_one_stays_in_its_box(press):
    add("Has tea daily", "Prefers green tea")
    html = press("ask/", reply=reply_to(task())[:-9])
    assert "cut off" in html
    assert MERGED in html
    assert "Proposed 1 merge." in press("ask/", reply=reply_to(task()))


def test_the_page_says_what_would_go_where_and_sends_nothing(owner_client, model):
    add("Has tea daily", "Prefers green tea")
    html = owner_client.get(f"{PAGES}ask/").text
    for part in (f"<dd>{model.url}/chat/completions</dd>", "Send these 2 facts", "Has tea daily"):
        assert part in html
    assert ("key-for-tests" in html, model.requests) == (False, [])


@in_threads
def test_only_the_chosen_pool_and_part_are_sent(press, model):
    add("Has tea daily", "Prefers green tea")
    add(*(f"Town {number:03}" for number in range(103)), pool="travel")
    html = press("send/", address=f"{model.url}/chat/completions", pool="travel", part=2, parts=1)
    assert "nothing to merge" in html
    (request,) = model.requests
    assert [fact["text"] for fact in facts_in(request["task"])] == [f"Town 10{n}" for n in "012"]


def test_nothing_is_sent_to_an_address_that_the_user_did_not_see(press, model):
    add("Has tea daily", "Prefers green tea")
    assert "Nothing was sent" in press("send/", address=f"{model.url}/other")
    assert model.requests == []


@in_threads
def test_a_model_that_hangs_shows_progress_and_is_stopped_at_once(owner_client, press, model):
    add("Has tea daily", "Prefers green tea")
    model.answer = model.answer_when_released
    form = {"address": f"{model.url}/chat/completions"}
    owner_client.post(f"{PAGES}send/", form)
    eventually(lambda: model.requests)
    assert "Asking deepseek-flash" in owner_client.get(f"{PAGES}progress/").text
    refused = owner_client.post(f"{PAGES}send/", form, headers={"Referer": PAGES}, follow=True)
    assert "still being asked" in refused.text

    stopped = owner_client.post(f"{PAGES}stop/", follow=True)

    assert "Part 1 was not finished. Stopped at your request." in stopped.text
    assert not Merge.objects.exists()


@in_threads
def test_a_saved_key_is_used_never_shown_and_kept_only_for_its_address(owner_client, press, model):
    add("Has tea daily", "Prefers green tea")

    def key_sent(url, key):
        assert "saved-key" not in press("api/", url=url, model="local", key=key)
        assert "saved-key" not in owner_client.get(f"{PAGES}api/").text
        press("send/", address=f"{url}/chat/completions")
        return model.requests.pop()["headers"]["Authorization"]

    assert key_sent(model.url, " saved-key ") == key_sent(model.url, "") == "Bearer saved-key"
    assert key_sent(f"{model.url}/other", "") is None
    assert "needs an address" in press("api/", url="nowhere", model="local")
    assert f"<dd>{model.url}/chat/completions</dd>" in press("api/", forget="")
