"""The site's clock is right, and this machine's is not."""

from datetime import timedelta

import pytest
from django.utils import timezone

from memories.harvest.clock import site_time, stream_time
from tests.support.factories import make_fact, only, text_of
from tests.support.tags import tag

HOUR = timedelta(hours=1)
OLD, NEW = tag("city", "Oslo"), tag("city", "Bodø")


@pytest.fixture
def correction(db):
    return make_fact("Bergen", "city", pool="chat")


@pytest.mark.parametrize("lead", [-9 * HOUR, -3 * HOUR, 3 * HOUR, 9 * HOUR])
class TestAWrongClock:
    def test_a_streamed_tag_is_later_than_an_edit(self, chat, correction, lead):
        chat.says(NEW, at=stream_time(timezone.now() + lead, timezone.now()))
        assert text_of(correction) == "Bodø"

    def test_one_stream_sets_history_right(self, chat, correction, lead):
        stream_time(timezone.now() + lead, None)
        assert chat.status_of(OLD, at=site_time(timezone.now() + lead - HOUR)) == "skipped"
        assert chat.status_of(NEW, at=site_time(timezone.now() + lead + HOUR / 60)) == "updated"


def test_a_continued_answer_is_as_old_as_it_says(chat, correction):
    said_at = stream_time(timezone.now() - HOUR, timezone.now(), continued=True)
    assert chat.status_of(OLD, at=said_at) == "skipped"


def test_a_message_from_the_future_asks_before_it_overrules_the_user(chat, correction):
    assert chat.status_of(OLD, at=timezone.now() + 2 * HOUR) == "suggested"
    assert text_of(correction) == "Bergen"


def test_but_it_follows_its_own_chat_s_messages(chat):
    chat.says(OLD, at=timezone.now() + 2 * HOUR)
    assert chat.status_of(NEW, at=timezone.now() + 3 * HOUR) == "updated"


@pytest.mark.parametrize("ahead", [3 * HOUR, 9000 * HOUR])
def test_an_edit_under_a_fast_clock_yields_only_to_what_is_said_now(chat, correction, ahead):
    only(correction).update(changed_at=timezone.now() + ahead)
    assert chat.status_of(OLD, at=timezone.now() - 48 * HOUR) == "skipped"
    assert chat.status_of(OLD, at=timezone.now() - HOUR) == "suggested"
    assert chat.status_of(NEW) == "updated"
