"""The extension's two languages. A browser shows a missing text as nothing at all."""

import json
import re

from tests.support.installation import ROOT

EXTENSION = ROOT / "artifacts" / "extension"


def texts(locale):
    messages = json.loads((EXTENSION / "_locales" / locale / "messages.json").read_text("utf-8"))
    return {name: entry["message"] for name, entry in messages.items()}


def code():
    files = [*EXTENSION.rglob("*.js"), *EXTENSION.rglob("*.html"), EXTENSION / "manifest.json"]
    return "".join(file.read_text("utf-8") for file in files)


def test_both_languages_have_every_text_with_the_same_blanks():
    english, chinese = (
        {name: sorted(re.findall(r"\$\d", text)) for name, text in texts(locale).items()}
        for locale in ("en", "zh")
    )

    assert english == chinese


def test_every_text_that_is_asked_for_exists_and_none_is_unused():
    asked = set(re.findall(r'(?:\bt\(|data-text=|data-hint=)"(\w+)"', code()))
    mentioned = set(re.findall(r'"(?:__MSG_)?([A-Za-z]+)(?=(?:__)?")', code()))

    assert asked <= set(texts("en")) <= mentioned
