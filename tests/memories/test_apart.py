import os
import time

import pytest
from django.utils import translation

from memories.apart import EndedEarly, run_apart
from memories.errors import Invalid, Refusal
from memories.text import check_content


def count_to_two(progress):
    progress(1, 2)
    progress(2, 2)
    return os.getpid()


def refuse(progress):
    check_content("")


def fail(progress):
    raise KeyError("a memory's " + "text")


def never_end(progress):
    progress()
    time.sleep(3600)


def test_work_reports_progress_and_returns_from_another_process():
    heard = []

    pid = run_apart(count_to_two, lambda *step: heard.append(step))

    assert heard == [(1, 2), (2, 2)]
    assert pid != os.getpid()


def test_a_refusal_arrives_in_the_users_language():
    with translation.override("zh-hans"), pytest.raises(Refusal, match="空"):
        run_apart(refuse, print)


def test_a_failure_is_reported_and_logged_without_its_message(capfd):
    with pytest.raises(EndedEarly):
        run_apart(fail, print)

    log = capfd.readouterr().err
    assert "KeyError" in log
    assert "a memory's text" not in log


def test_the_caller_can_end_the_work():
    def stop():
        raise Invalid("Stop")

    with pytest.raises(Invalid, match="Stop"):
        run_apart(never_end, stop)
