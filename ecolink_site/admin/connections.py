"""Setting up the browser extension, approving it, and revoking what has been let in."""

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from ecolink_site.access import tokens
from ecolink_site.models import Device
from ecolink_site.service import extension_folder
from memories.admin.base import ServiceAdmin, site_page
from memories.admin.cells import badge, moment
from memories.text import MAX_NAME_CHARS
from memories.wording import command


class Approval(forms.Form):
    """The extension fills this in on the page itself.

    Nothing is taken from the address, which any web site could link to with a secret of its own.
    """

    digest = forms.RegexField(r"\A[0-9a-f]{64}\Z")
    name = forms.CharField(max_length=MAX_NAME_CHARS)


def setup(request: HttpRequest) -> HttpResponse:
    return site_page(
        request,
        "ecolink/extension/setup.html",
        title=_("Browser extension"),
        folder=extension_folder.install(),
        address=_own_address(request),
        extensions=Device.objects.connected().extensions(),
    )


def approve(request: HttpRequest) -> HttpResponse:
    approval = Approval(request.POST)
    if approval.is_valid():
        tokens.device_admit(kind=Device.Kind.EXTENSION, **approval.cleaned_data)
        return redirect("admin:extension_approved")
    return site_page(
        request, "ecolink/extension/approve.html", title=_("Connect the browser extension")
    )


def approved(request: HttpRequest) -> HttpResponse:
    return site_page(
        request, "ecolink/extension/approved.html", title=_("Connect the browser extension")
    )


def _own_address(request: HttpRequest) -> str:
    # A public host is reached through a proxy, which speaks HTTPS to the browser only.
    host = request.get_host()
    is_public = split_domain_port(host)[0] in settings.ECOLINK_PUBLIC_HOSTS
    return f"{'https' if is_public else 'http'}://{host}"


@admin.register(Device)
class DeviceAdmin(ServiceAdmin):
    introduction = format_lazy(
        _(
            "Browser extensions that you have approved, and other machines that were given a token "
            "with “{command}”. Revoking takes effect at once."
        ),
        command=command("token add"),
    )
    when_empty = _("Nothing is connected")
    icon = "link"
    list_display = ("name", "kind", "state", "connected", "last_contact")
    list_display_links = None
    ordering = (F("revoked_at").desc(nulls_first=True), "-created_at")
    actions = ("revoke",)

    @admin.display(description=_("status"))
    def state(self, device: Device) -> str:
        return badge(_("Revoked")) if device.revoked_at else badge(_("Active"), "success")

    @admin.display(description=_("connected"), ordering="created_at")
    def connected(self, device: Device) -> str:
        return moment(device.created_at)

    @admin.display(description=_("last contact"), ordering="last_seen_at")
    def last_contact(self, device: Device) -> str:
        return moment(device.last_seen_at)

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
