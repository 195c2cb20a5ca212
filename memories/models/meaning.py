"""What the search model has made of the pool. All of it goes with its entry when that is erased."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.models.entries import Entry
from memories.models.pools import Pool


class Embedding(models.Model):
    """The vectors of an entry's passages. Saving it is also the mark that its text was judged."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="embedding")
    # Vectors from different models cannot be compared.
    model = models.CharField(max_length=32)
    # Of the text; and of the pool's name, the key and the hints, which are embedded with it.
    digest = models.CharField(max_length=32)
    context_digest = models.CharField(max_length=32)
    # Whether the fact has been compared with its nearest, for what it may replace.
    paired = models.BooleanField(default=False)
    # An array of `memories.search.meaning.matrix.PASSAGE`.
    passages = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class ReplacementQuerySet(models.QuerySet["Replacement"]):
    def undecided(self) -> "ReplacementQuerySet":
        """Pairs that the user has not kept, whose facts are both in use and read as they did.

        A fact that has joined a project since it was paired replaces nothing outside it.
        """
        return self.filter(
            models.Q(new__pool=models.F("old__pool"))
            | ~models.Q(new__pool__kind=Pool.Kind.PROJECT),
            kept=False,
            old_digest=models.F("old__digest"),
            new_digest=models.F("new__digest"),
            old__timestamp__lt=models.F("new__timestamp"),
            old__trashed_at=None,
            new__trashed_at=None,
            old__archived=False,
            new__archived=False,
        )


class Replacement(models.Model):
    """A guess that a newer fact outdates an older one."""

    old = models.ForeignKey(Entry, models.CASCADE, related_name="+", db_index=False)
    new = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    old_digest = models.CharField(max_length=32)
    new_digest = models.CharField(max_length=32)
    likelihood = models.FloatField()
    # The newer fact speaks of a change. Otherwise it is a namesake, which may be true as well.
    stated = models.BooleanField(default=False)
    # The user has said that both are true.
    kept = models.BooleanField(default=False)

    objects = ReplacementQuerySet.as_manager()

    class Meta:
        verbose_name = _("fact that may be out of date")
        verbose_name_plural = _("May be out of date")
        constraints = (
            models.UniqueConstraint(
                fields=["old", "new", "old_digest", "new_digest"], name="replacement_unique"
            ),
            models.CheckConstraint(
                condition=~models.Q(old=models.F("new")), name="replacement_of_another"
            ),
        )

    def __str__(self) -> str:
        return f"{self.old_id} → {self.new_id}"
