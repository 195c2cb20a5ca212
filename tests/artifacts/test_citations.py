"""A searched answer's sources, in each format."""

import json

import pytest

from artifacts.deepseek import decode_export, decode_history, decode_stream
from tests.artifacts.samples import case, history, message

FIRST, SECOND = "https://example.org/page/1", "https://example.org/page/2"


def cited(chat):
    return [(one["index"], one["url"]) for answer in chat.answers for one in answer.sources]


def searched(text, *results):
    answer = message(2, 1, text)
    answer["fragments"].insert(0, {"type": "SEARCH", "results": results})
    return decode_history(history(answer))


def test_a_citation_is_a_search_result_s_own_number():
    assert cited(decode_stream(case("search-citations.sse"))) == [(1, FIRST), (2, SECOND)]


def test_a_reference_is_an_opened_page_or_a_whole_search():
    assert cited(decode_stream(case("search-tools.sse"))) == [(0, FIRST), (1, FIRST), (1, SECOND)]


def test_an_export_has_its_sources():
    chats = decode_export(json.loads(case("conversations.json")))

    assert [source for chat in chats for source in cited(chat)] == [(1, FIRST)]


def test_unnumbered_results_count_from_one_and_only_the_cited_are_kept():
    assert cited(searched("Yes[citation:2]", {"url": FIRST}, {"url": SECOND})) == [(2, SECOND)]


@pytest.mark.parametrize("index", [3, "3", 3.0])
def test_a_result_s_number_may_be_spelled_in_any_way(index):
    assert cited(searched("Yes[citation:3]", {"url": FIRST, "cite_index": index})) == [(3, FIRST)]


@pytest.mark.parametrize(
    "result",
    [{"url": "javascript:alert(1)"}, {"url": 5}, {"url": FIRST, "cite_index": [1]}, None],
    ids=str,
)
def test_an_odd_result_is_no_source_and_spoils_no_answer(result):
    chat = searched("Yes[citation:1]", result)

    assert (cited(chat), chat.answers[0].complete) == ([], True)
