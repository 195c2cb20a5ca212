from dataclasses import dataclass


@dataclass(frozen=True)
class Caller:
    """Who holds a request's token."""

    source: str
    # The browser extension lives beside web pages, so it gets only the calls that it needs.
    restricted: bool = False
