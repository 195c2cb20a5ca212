"""Every relative link, anchor and picture in the manual leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.installation import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_in(page):
    """Each relative address, with its file and its anchor."""
    for block in tokens_of(page):
        for token in block.children or ():
            address = token.attrs.get("href") or token.attrs.get("src")
            if address and not (parts := urlsplit(address)).scheme:
                file = page.parent / unquote(parts.path) if parts.path else page
                yield unquote(address), file.resolve(), unquote(parts.fragment)


def anchors_in(page):
    """As GitHub makes them from headings."""
    tokens = tokens_of(page)
    headings = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", one.content.lower()).replace(" ", "-") for one in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_anchors_and_pictures_resolve(page):
    broken = [
        address
        for address, file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {file for page in PAGES for _, file, _ in links_in(page) if file != page}
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/images/*.png")} - linked == set()
