"""The owner's settings."""

from memories.database.transactions import writing
from memories.models import Entry, Preferences
from memories.models.entries import EntryQuerySet
from memories.search.meaning.files import checked_source
from memories.text import check_storable


@writing()
def preferences_update(
    *, review_everything: bool, blocked_words: str, search_model_source: str | None = None
) -> None:
    if search_model_source not in (None, Preferences.load().search_model_source):
        Preferences.store(search_model_source=checked_source(search_model_source or ""))
    words = filter(None, map(str.strip, check_storable(blocked_words).splitlines()))
    Preferences.store(review_everything=review_everything, blocked_words="\n".join(words))


def private_since_upgrade() -> EntryQuerySet:
    """Facts from before the upgrade that judging made private, until the user has seen them."""
    judged = Entry.objects.live().filter(id__lte=Preferences.load().upgraded_through)
    return judged.filter(private=True, privacy_chosen=False)


@writing()
def upgrade_notice_dismiss() -> None:
    Preferences.store(upgraded_through=0)
