"""The import and export pages. Their machinery loads on first use, so that `serve` starts fast."""

import tempfile
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path
from django.utils.translation import gettext as _

from ecolink_site.transfer import dsh_ecolink_folder
from memories.admin.base import site_page
from memories.errors import Invalid, Refusal
from memories.models import Entry
from memories.wording import command

# Below this, starting a process takes longer than the import.
_SMALL_BYTES = 2**20


def import_page(request: HttpRequest) -> HttpResponse:
    outcome: dict[str, Any] = {}
    if request.method == "POST":
        try:
            outcome["report"] = _import(request)
        except (Refusal, OSError) as error:
            outcome["error"] = error
    return site_page(
        request,
        "ecolink/transfer/import.html",
        title=_("Import"),
        found_dsh_ecolink=dsh_ecolink_folder() is not None,
        max_bytes=settings.ECOLINK_MAX_UPLOAD_BYTES,
        max_files=settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        import_command=command("import"),
        **outcome,
    )


def _import(request: HttpRequest) -> object:
    from ecolink_site.transfer.files import files_at, uploaded
    from ecolink_site.transfer.importing import import_files, import_in_own_process

    if "dsh_ecolink" in request.POST and (folder := dsh_ecolink_folder()):
        files = files_at(folder)
    else:
        files = [uploaded(upload) for upload in request.FILES.getlist("files")]
    if not files:
        raise Invalid(_("Choose a file first."))
    is_small = sum(file.size for file in files) < _SMALL_BYTES
    run = import_files if is_small else import_in_own_process
    return run(files, answers="answers" in request.POST, dry_run="dry_run" in request.POST)


def export_page(request: HttpRequest) -> HttpResponseBase:
    if request.method == "POST":
        return _download(markdown=request.POST.get("format") == "markdown")
    counts = {"live": Entry.objects.live().count(), "trashed": Entry.objects.trashed().count()}
    return site_page(request, "ecolink/transfer/export.html", title=_("Export"), **counts)


def _download(*, markdown: bool) -> FileResponse:
    from ecolink_site.transfer.exporting import default_name, json_file, markdown_files

    # Through a nameless file, which the response closes: the export is never whole in memory,
    # and a slow download keeps no transaction open.
    stream = tempfile.TemporaryFile(dir=settings.ECOLINK_HOME)  # noqa: SIM115
    if markdown:
        markdown_files.write_zip(stream)
    else:
        json_file.write_json(stream)
    stream.seek(0)
    name = default_name() + (".zip" if markdown else ".json")
    return FileResponse(stream, as_attachment=True, filename=name)


urlpatterns = [
    path("import/", admin.site.admin_view(import_page), name="import"),
    path("export/", admin.site.admin_view(export_page), name="export"),
]
