from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.text import MAX_NAME_CHARS


class DeviceQuerySet(models.QuerySet["Device"]):
    def connected(self) -> "DeviceQuerySet":
        return self.filter(revoked_at=None)

    def extensions(self) -> "DeviceQuerySet":
        return self.filter(kind=Device.Kind.EXTENSION)


class Device(models.Model):
    """A program that the owner has let in, and can shut out again."""

    class Kind(models.TextChoices):
        MACHINE = "machine", _("Another machine")
        EXTENSION = "extension", _("Browser extension")

    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS)
    kind = models.CharField(_("kind"), max_length=9, choices=Kind)
    secret_digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("connected"), default=timezone.now)
    last_seen_at = models.DateTimeField(_("last contact"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    objects = DeviceQuerySet.as_manager()

    class Meta:
        verbose_name = _("connection")
        verbose_name_plural = _("connections")

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """A link that has been issued and not yet used."""

    secret_digest = models.CharField(primary_key=True, max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.expires_at.isoformat()
