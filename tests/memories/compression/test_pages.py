import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.admin.compression.jobs import runner
from memories.compression.proposals import merges_waiting
from memories.models import Entry, Merge
from tests.memories.compression.helpers import add, edit, found, task
from tests.support.factories import make_fact, text_of
from tests.support.merging_model import MERGED, facts_in, reply_to

PAGES = "/admin/memories/merge/"
in_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture
def press(owner_client):
    """Press a button, wait for any work that it starts, and return the page that follows."""

    def press(path, **form):
        response = owner_client.post(PAGES + path, form, headers={"Referer": PAGES})
        assert not runner.job or runner.job.finished.wait(60)
        return owner_client.get(response.url).text if response.status_code == 302 else response.text

    return press


def add_pairs(count):
    for number in range(count):
        add(f"Fact{number}", f"Fact{number}")
    return found()


@pytest.mark.parametrize("path", ["", "ask/", "1/", "progress/", "search/", "send/", "settle/"])
def test_strangers_are_sent_to_sign_in(db, client, path):
    assert client.post(PAGES + path).url.startswith("/admin/login/")


@pytest.mark.parametrize("path", ["search/", "send/", "settle/", "stop/"])
def test_a_link_starts_nothing(owner_client, path):
    assert owner_client.get(PAGES + path).status_code == 405


@in_threads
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
    assert queries() == few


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


@in_threads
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
def test_running_work_shows_progress_allows_no_other_and_can_be_stopped(owner_client, press, model):
    add("Has tea daily", "Prefers green tea")
    model.answer = model.answer_when_released
    owner_client.post(f"{PAGES}send/", {"address": f"{model.url}/chat/completions"})
    assert "Asking deepseek-chat" in owner_client.get(f"{PAGES}progress/").text
    refused = owner_client.post(f"{PAGES}search/", headers={"Referer": PAGES}, follow=True)
    assert "still running" in refused.text
    owner_client.post(f"{PAGES}stop/")
    model.released.set()
    assert "Part 1 was not finished. Stopped at your request." in press("stop/")
    assert not Merge.objects.exists()


def test_an_unexpected_error_is_logged_without_its_text(caplog):
    fact = "".join(reversed("aet sekiL"))
    assert runner.start("Work", lambda _job: int(fact)).finished.wait(60)
    assert "unexpected error" in runner.collect()[0][1]
    assert ("ValueError" in caplog.text, fact in caplog.text) == (True, False)
