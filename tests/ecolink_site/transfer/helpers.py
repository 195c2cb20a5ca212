import io
import json
import zipfile

from django.apps import apps

from artifacts.models import SaveRequest
from ecolink_site.transfer.files import files_at
from ecolink_site.transfer.importing import import_files
from memories import changes
from memories.models import Entry
from tests.support.factories import texts_of
from tests.support.installation import CASES

IMPORTS = CASES / "imports"
SAMPLE = CASES / "dsh-ecolink-pool"
EARLY, LATE = "2026-01-01T00:00:00.000Z", "2026-06-01T00:00:00.000Z"
# Everything else in `memories` must survive an export, including what is added later.
NOT_EXPORTED = {"Change", "IndexPosition", "Mention", "Merge", "MergeMember"}
NOT_EXPORTED |= {"Embedding", "Replacement"}
# What stands for a row when another points at it, since row numbers differ between pools.
NATURAL_KEYS = {"entry": ["uuid"], "target": ["uuid"], "version": ["entry__uuid", "number"]}


def run_import(path, **options):
    return import_files(files_at(path), **options)


def notes_on(name, report):
    return [note for note in report.notes if name in note]


def counts_of(report):
    return {name: number for name, number in report.as_json()["counts"].items() if number}


def write(path, content):
    """Write bytes or text as they are, and anything else as JSON."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def members_of(folder, prefix=""):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def old_entry(number, content, key=None, timestamp=EARLY, **fields):
    """An entry as dsh-ecolink writes it."""
    return {"id": old_id(number), "key": key, "content": content, "timestamp": timestamp} | fields


def old_id(number):
    return f"00000000-0000-4000-8000-{number:012d}"


def old_folder(folder, *shared, chats=None, staged=None, archived=None, suggestions=None):
    write(folder / "memory.json", {"shared_pool": shared, "session_pools": chats or {}})
    for file, field, items in [
        ("staging.json", "staged", staged),
        ("archive.json", "archived", archived),
        ("suggestions.json", "suggestions", suggestions),
    ]:
        if items:
            write(folder / file, {field: items})
    return folder


def texts_by_name():
    return {entry.key: texts_of(entry) for entry in Entry.objects.all()}


def exported_models():
    models = apps.get_app_config("memories").get_models()
    return [*(model for model in models if model.__name__ not in NOT_EXPORTED), SaveRequest]


def pool_state():
    """Every column of every exported table, apart from row numbers."""
    state = {}
    for model in exported_models():
        columns = [
            column
            for field in model._meta.concrete_fields
            if not field.auto_created
            for column in [
                f"{field.name}__{key}"
                for key in NATURAL_KEYS.get(field.name, [])
                if field.is_relation
            ]
            or [field.name]
        ]
        state[model.__name__] = sorted(model.objects.values(*columns), key=repr)
    return state


def assert_second_run_changes_nothing(path, **options):
    before = pool_state(), changes.latest()
    report = run_import(path, **options)
    assert (pool_state(), changes.latest()) == before
    return report
