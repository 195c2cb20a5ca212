"""Setting up the browser extension, approving it, and revoking what has been let in."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from unfold.admin import ModelAdmin
from unfold.decorators import display

from ecolink_site import extension_folder
from ecolink_site.access import tokens
from ecolink_site.models import Device
from memories.text import MAX_NAME_CHARS


class Approval(forms.Form):
    """The extension fills this in on the page itself.

    Nothing is taken from the address, which any web site could link to with a secret of its own.
    """

    digest = forms.RegexField(r"\A[0-9a-f]{64}\Z")
    name = forms.RegexField(r"\A[\w ()]+\Z", max_length=MAX_NAME_CHARS)


def setup(request: HttpRequest) -> HttpResponse:
    return _page(
        request,
        "setup",
        title=_("Browser extension"),
        folder=extension_folder.install(),
        extensions=Device.objects.filter(kind=Device.Kind.EXTENSION, revoked_at=None),
    )


def approve(request: HttpRequest) -> HttpResponse:
    approval = Approval(request.POST)
    if approval.is_valid():
        tokens.device_admit(kind=Device.Kind.EXTENSION, **approval.cleaned_data)
        return redirect("admin:extension_approved")
    return _page(request, "approve", title=_("Connect the browser extension"))


def approved(request: HttpRequest) -> HttpResponse:
    return _page(request, "approved", title=_("Connect the browser extension"))


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    template = f"ecolink/extension/{name}.html"
    return TemplateResponse(request, template, admin.site.each_context(request) | context)


@admin.register(Device)
class DeviceAdmin(ModelAdmin):  # type: ignore[misc]
    list_display = ("name", "kind", "state", "created_at", "last_seen_at")
    list_display_links = None
    list_filter = ("kind",)
    ordering = ("-created_at",)
    actions = ("revoke",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Device | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Device | None = None) -> bool:
        return False

    @display(description=_("status"), ordering="revoked_at", label={True: "success"})  # type: ignore[untyped-decorator]
    def state(self, device: Device) -> tuple[bool, Any]:
        return (False, _("Revoked")) if device.revoked_at else (True, _("Active"))

    @admin.action(description=_("Revoke the selected connections"))
    def revoke(self, request: HttpRequest, devices: QuerySet[Device]) -> None:
        count = tokens.devices_revoke(devices)
        message = ngettext("Revoked %(count)d connection.", "Revoked %(count)d connections.", count)
        self.message_user(request, message % {"count": count})


urlpatterns = [
    path("extension/", admin.site.admin_view(setup), name="extension_setup"),
    path("extension/approve/", admin.site.admin_view(approve), name="extension_approve"),
    path("extension/approved/", admin.site.admin_view(approved), name="extension_approved"),
]
