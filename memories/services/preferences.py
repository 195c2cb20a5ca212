"""The owner's choices about harvesting."""

from memories.models import Preferences
from memories.text import check_storable
from memories.transactions import writing


@writing()
def preferences_update(*, review_everything: bool, blocked_words: str) -> None:
    words = filter(None, map(str.strip, check_storable(blocked_words).splitlines()))
    chosen = {"review_everything": review_everything, "blocked_words": "\n".join(words)}
    Preferences.objects.update_or_create(id=1, defaults=chosen)
