"""Telling the format from the content, and handing it to its reader."""

from codecs import BOM_UTF8
from typing import Any

from django.utils.translation import gettext as _

from ecolink_site.transfer.archives import unpacked
from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.readers import deepseek, dsh_ecolink, ecolink, keyed_facts, markdown
from ecolink_site.transfer.records import Records
from ecolink_site.transfer.report import Format
from memories.errors import Invalid

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
# In a DeepSeek export it holds the account's details, which are none of Ecolink's business.
_NEVER_READ = "user.json"
_NAMES_SHOWN = 5


def read(files: list[File], loader: Loader, *, answers: bool) -> Records:
    files = _readable(files)
    if len(files) == 1 and files[0].start().startswith(_ZIP_MARKS):
        loader.limit_unpacking(files[0])
        with unpacked(files[0]) as members:
            return _read_files(_readable(members), loader, answers)
    return _read_files(files, loader, answers)


def _readable(files: list[File]) -> list[File]:
    return [file for file in files if file.path.name.lower() != _NEVER_READ]


def _read_files(files: list[File], loader: Loader, answers: bool) -> Records:
    report = loader.report
    if len(files) == 1 and _looks_like_json(files[0]):
        return _read_document(files[0], loader.json(files[0]), loader, answers)
    if deepseek.is_export(files):
        report.format = Format.DEEPSEEK
        chats = loader.each_json(deepseek.chat_files(files, loader))
        return deepseek.read(chats, report, answers=answers)
    if own := dsh_ecolink.files_among(files):
        report.format = Format.DSH_ECOLINK
        _note_unread([file for file in files if dsh_ecolink.may_be_missed(file)], loader)
        return dsh_ecolink.read(loader.each_json(own), report)
    lone_text = len(files) == 1 and files[0].path.suffix.lower() in {"", ".txt"}
    if texts := files if lone_text else [file for file in files if markdown.recognises(file)]:
        report.format = Format.MARKDOWN
        _note_unread(sorted(set(files) - set(texts), key=lambda file: file.path), loader)
        return markdown.read(texts, loader)
    if len(files) == 1:
        raise files[0].refusal(_unknown_format())
    raise Invalid(_("Nothing could be imported. %(reason)s"), reason=_unknown_format())


def _looks_like_json(file: File) -> bool:
    if markdown.recognises(file):
        return False
    opening = file.start().removeprefix(BOM_UTF8).lstrip()
    return opening.startswith((b"{", b"[")) or file.path.suffix.lower() == ".json"


def _read_document(file: File, document: Any, loader: Loader, answers: bool) -> Records:
    report = loader.report
    if ecolink.recognises(document):
        report.format = Format.ECOLINK
        return ecolink.read(file, document)
    if deepseek.recognises(document):
        report.format = Format.DEEPSEEK
        return deepseek.read([(file, document)], report, answers=answers)
    # Before dsh-ecolink, since one of the user's keys may be "archived".
    if keyed_facts.recognises(document):
        report.format = Format.KEYED_FACTS
        return keyed_facts.read(file, document, report)
    if dsh_ecolink.recognises(document):
        report.format = Format.DSH_ECOLINK
        if file.loose:
            report.note(
                _(
                    "Only %(file)s was read. dsh-ecolink keeps archived, staged and suggested"
                    " memories in files of their own: import the whole folder to bring them all."
                ),
                file=file.path,
            )
        return dsh_ecolink.read([(file, document)], report)
    raise file.refusal(_unknown_format())


def _unknown_format() -> str:
    return _(
        "Ecolink reads a dsh-ecolink folder, a DeepSeek account export, a DSM or Better DeepSeek"
        " memory file, Markdown, and its own export."
    )


def _note_unread(files: list[File], loader: Loader) -> None:
    if files:
        names = [str(file.path) for file in files[:_NAMES_SHOWN]]
        loader.report.note(
            _("Other files, which were not read (%(count)d): %(names)s"),
            count=len(files),
            names=", ".join(names + ["…"] * (len(files) > _NAMES_SHOWN)),
        )
