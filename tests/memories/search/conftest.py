import pytest

from memories import search
from memories.database import transactions
from memories.queries.catalog import catalog_page


@pytest.fixture(params=["indexed", "pending"])
def settle(request, db):
    """Call it between writing and searching. Every result must be the same either way."""

    def settle():
        if request.param == "indexed":
            search.catch_up()
        else:
            transactions.read_only.set()

    yield settle
    transactions.read_only.clear()


@pytest.fixture
def page(settle):
    def page(query, *scope, **options):
        settle()
        try:
            return catalog_page(query, *scope, **options)
        finally:
            transactions.read_only.clear()

    return page


@pytest.fixture
def names(page):
    return lambda query, *scope: [row["key"] for row in page(query, *scope)["items"]]
