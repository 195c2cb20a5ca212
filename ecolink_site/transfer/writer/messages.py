"""Harvesting memory tags, under the same rules and ids as live capture."""

from collections import Counter

from django.utils.translation import gettext as _

from ecolink_site.transfer.progress import Progress
from ecolink_site.transfer.records import MessageRecord
from ecolink_site.transfer.report import Count, Report
from memories.models import SHARED, Pool, Source
from memories.queries.pools import chat_pool_id
from memories.services.entries import Provenance
from memories.services.harvest import Status, harvest_message

_COUNTS = {
    Status.ADDED: Count.FACTS,
    Status.UPDATED: Count.UPDATED,
    Status.SUGGESTED: Count.SUGGESTIONS,
    Status.UNCHANGED: Count.UNCHANGED,
    Status.SKIPPED: Count.UNCHANGED,
    Status.DROPPED: Count.LEFT_OUT,
}


def harvest_messages(messages: list[MessageRecord], report: Report, progress: Progress) -> None:
    chat_pools = Pool.objects.exclude(id=SHARED)
    pools_before = chat_pools.count()
    statuses: Counter[Status] = Counter()
    for done, message in enumerate(messages, start=1):
        outcomes = harvest_message(
            message.text,
            message_id=message.id,
            pool_id=chat_pool_id(message.conversation),
            pool_name=message.title,
            by=Provenance(Source.IMPORT, message.conversation, message.timestamp),
        )
        statuses.update([outcome.status for outcome in outcomes] or [Status.UNCHANGED])
        progress(_("Harvesting"), done, len(messages))
    for status, number in statuses.items():
        report.count(_COUNTS[status], number)
    report.count(Count.POOLS, chat_pools.count() - pools_before)
    if dropped := statuses[Status.DROPPED]:
        report.note(
            _("Tags dropped as credentials, for blocked words or as too long: %(count)d."),
            count=dropped,
        )
