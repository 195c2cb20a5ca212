from django.db import models

from memories.models import Version

MAX_REQUEST_ID_CHARS = 200


class SaveRequest(models.Model):
    """A save that succeeded, remembered so that its retry returns the same result."""

    request_id = models.CharField(primary_key=True, max_length=MAX_REQUEST_ID_CHARS)
    name_digest = models.CharField(max_length=32)
    version = models.ForeignKey(Version, models.CASCADE, related_name="save_requests")
    entry_version = models.CharField(max_length=12)

    def __str__(self) -> str:
        return self.request_id
