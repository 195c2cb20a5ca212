import hashlib

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memories.text import MAX_NAME_CHARS, short_code

SHARED = "shared"
POOL_CODE = r"(?:chat|project)-[a-z2-7]{5}"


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

    @property
    def code(self) -> str:
        """A short name that says nothing about the pool."""
        return f"{self.kind}-{short_code(hashlib.sha256(self.id.encode()).digest(), 5)}"

    @property
    def public_name(self) -> str:
        """What a model is told. A chat's title or a private pool's name may itself be a secret."""
        if self.id == SHARED:
            return SHARED
        is_open = self.kind == Pool.Kind.PROJECT and not self.private
        return self.name if is_open and self.name else self.code

    @staticmethod
    def label(pool_id: str, name: str) -> str:
        return name or (gettext("shared") if pool_id == SHARED else pool_id)
