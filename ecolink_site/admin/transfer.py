"""The import and export pages."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import path


def import_page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=501)


def export_page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=501)


urlpatterns = [
    path("import/", admin.site.admin_view(import_page), name="import"),
    path("export/", admin.site.admin_view(export_page), name="export"),
]
