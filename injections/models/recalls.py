from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from injections.models.conversations import Conversation
from memories.models import Version

MAX_MESSAGE_ID_CHARS = 64


class Recall(models.Model):
    """One message of a web chat. Parents and responses link them into branches.

    It keeps no prompt and no memory's text.
    """

    uuid = models.UUIDField(_("id"), default=uuid4, unique=True, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="recalls")
    # The answer that the message follows; empty for a chat's first message.
    parent_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    request_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    # Empty until the site has accepted the message.
    response_message = models.CharField(max_length=MAX_MESSAGE_ID_CHARS, blank=True)
    instructed = models.BooleanField(default=False)
    texts = models.ManyToManyField(Version, related_name="recalls")
    timestamp = models.DateTimeField(_("sent"), default=timezone.now)

    def __str__(self) -> str:
        return str(self.uuid)
