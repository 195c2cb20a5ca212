from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memories.text import MAX_NAME_CHARS

SHARED = "shared"


class Pool(models.Model):
    """A group of entries: `shared`, a project, or one web chat's own."""

    class Kind(models.TextChoices):
        SHARED = "shared", _("shared")
        PROJECT = "project", _("Project")
        CHAT = "chat", _("Web chat")

    id = models.CharField(_("id"), primary_key=True, max_length=MAX_NAME_CHARS)
    name = models.CharField(_("name"), max_length=MAX_NAME_CHARS, blank=True, db_index=True)
    kind = models.CharField(_("kind"), max_length=7, choices=Kind, default=Kind.PROJECT)
    private = models.BooleanField(_("private"), default=False)
    # A merged pool stays as a forwarding address, since its chat keeps writing to that id.
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="merged_pools"
    )

    class Meta:
        verbose_name = _("pool")
        verbose_name_plural = _("pools")

    def __str__(self) -> str:
        return self.label(self.id, self.name)

    @staticmethod
    def label(pool_id: str, name: str) -> str:
        return name or (gettext("shared") if pool_id == SHARED else pool_id)
