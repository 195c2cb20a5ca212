"""All that a user sees exists in Chinese."""

import shutil
import subprocess
import sys

import polib
import pytest

from tests.support.installation import PACKAGES, ROOT

CATALOG = "ecolink_site/locale/zh_Hans/LC_MESSAGES/django.po"


def translations(catalog):
    return {
        (entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural.get(0)
        for entry in catalog
    }


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_every_message_in_the_source_has_a_translation_that_fits_it(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / "extracting.py").write_text('LOCALE_PATHS = ["ecolink_site/locale"]')
    extract = ["-m", "django", "makemessages", "--locale=zh_Hans", "--settings=extracting"]
    subprocess.run([sys.executable, *extract], cwd=tmp_path, check=True)

    catalog = polib.pofile(tmp_path / CATALOG)

    assert [entry.msgid for entry in catalog if not entry.translated()] == []
    subprocess.run(
        ["msgfmt", "--check-format", "-o", "checked.mo", CATALOG], cwd=tmp_path, check=True
    )


def test_the_compiled_catalog_is_up_to_date():
    source = ROOT / CATALOG

    assert translations(polib.mofile(source.with_suffix(".mo"))) == translations(
        polib.pofile(source)
    )
