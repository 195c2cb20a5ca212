"""The hot calls make few queries, however many rows they give."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories import search
from tests.support.factories import make_artifact, make_fact

READS = {
    "/entries": 3,
    "/entries?kind=fact&offset=10&limit=20": 3,
    "/entries?pool=chat-1": 4,
    "/entries?query=绿茶": 8,
    "/entries?query=谁喜欢在早上喝 green 绿茶？": 12,
    "/entries/Plan/content?offset=2": 3,
    "/entries/Plan/outline": 3,
    "/status": 3,
}


@pytest.fixture(autouse=True)
def _pool(db):
    for number in range(30):
        make_fact(f"喜欢绿茶 {number}", f"fact_{number}", pool=f"chat-{number % 3}")
    make_artifact("Plan")
    search.catch_up()


def queries_of(call, *arguments):
    with CaptureQueriesContext(connection) as captured:
        assert call(*arguments).status_code < 300
    # Less the statements that begin a transaction, which differ between the databases.
    return [one["sql"] for one in captured if not re.search("SAVEPOINT|advisory", one["sql"])]


@pytest.mark.parametrize(("path", "most"), READS.items())
def test_a_read_makes_few_queries(api, path, most):
    assert len(queries_of(api.get, f"/api/v1{path}")) <= most


def test_a_list_reads_no_bodies(api):
    assert not [sql for sql in queries_of(api.get, "/api/v1/entries") if "memories_version" in sql]


@pytest.mark.parametrize(
    ("path", "body", "most"),
    [
        ("/entries", {"key": "new", "content": "New"}, 6),
        ("/entries", {"content": "New"}, 6),
        ("/entries", {"key": "fact_0", "pool": "chat-0", "content": "New"}, 9),
        ("/artifacts", {"name": "New", "content": "New", "requestId": "1"}, 12),
    ],
)
def test_a_write_makes_few_queries_and_leaves_the_index_alone(api, path, body, most):
    queries = queries_of(api.post, f"/api/v1{path}", body)

    assert len(queries) <= most
    assert not [sql for sql in queries if "memories_search" in sql]
