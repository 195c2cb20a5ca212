"""What the compression pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memories.admin.base import site_page
from memories.admin.compression.jobs import Job, runner

# Most work is over by then, and the user never sees a progress bar.
_PATIENCE_SECONDS = 0.15


def page(request: HttpRequest, template: str, title: object, **context: Any) -> HttpResponse:
    parent = {"url": reverse("admin:memories_merge_changelist"), "title": _("Compression")}
    shared = {"title": title, "parent": parent}
    return site_page(request, f"admin/memories/merge/{template}.html", **shared | context)


def back_to_list(request: HttpRequest) -> HttpResponse:
    place = {name: value for name in ("tab", "page") if (value := request.POST.get(name))}
    return redirect(f"{reverse('admin:memories_merge_changelist')}?{urlencode(place)}".rstrip("?"))


def action(perform: Callable[[HttpRequest], None]) -> Callable[[HttpRequest], HttpResponse]:
    """A view for a button, which leads back to the list."""

    @require_POST
    @wraps(perform)
    def view(request: HttpRequest) -> HttpResponse:
        perform(request)
        return back_to_list(request)

    return view


def run(title: str, work: Callable[[Job], None]) -> None:
    runner.start(title, work).finished.wait(_PATIENCE_SECONDS)


def numbers(request: HttpRequest, name: str) -> list[int]:
    given = request.POST.getlist(name)
    return [int(value) for value in given if value.isdecimal() and len(value) < 18]
