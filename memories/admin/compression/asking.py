"""Asking a model: through the endpoint, or by copying the task and pasting the reply."""

from functools import partial
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from memories.admin.compression.base import action, back_to_list, numbers, page, run
from memories.admin.compression.jobs import Job
from memories.admin.compression.review import describe_proposed
from memories.compression.replies import Tally, reply_propose
from memories.compression.tasks import FACTS_PER_PART, task_entries, task_facts, task_text
from memories.errors import Invalid, Refusal
from memories.models import SHARED, Pool
from memories.text import clean_name

if TYPE_CHECKING:
    from memories.compression.endpoint import Endpoint


def ask(request: HttpRequest) -> HttpResponse:
    """Opening this page sends nothing: it says what would be sent, and where."""
    pools = {id_: Pool.label(id_, name) for id_, name in Pool.objects.values_list("id", "name")}
    pool_id = request.GET.get("pool", "")
    pool_id = pool_id if pool_id in pools else ""
    parts = Paginator(task_entries(pool_id).values_list("id", flat=True), FACTS_PER_PART)
    part = parts.get_page(request.GET.get("part"))
    reply = request.POST.get("reply", "")
    if request.method == "POST":
        try:
            tally = reply_propose(reply)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            for level, text in _notes(tally):
                messages.add_message(request, level, text)
            if not part.has_next():
                return back_to_list(request)
            following = urlencode({"pool": pool_id, "part": str(part.next_page_number())})
            return redirect(f"{reverse('admin:memories_merge_ask')}?{following}")
    facts = task_facts(list(part))
    return page(
        request,
        "ask",
        _("Ask a model"),
        pools=sorted(pools.items(), key=lambda pool: (pool[0] != SHARED, pool[1])),
        pool_id=pool_id,
        part=part,
        facts=len(facts),
        task=task_text(facts),
        parts_left=parts.num_pages - part.number + 1,
        facts_left=parts.count - (part.number - 1) * FACTS_PER_PART,
        reply=reply,
        **_endpoint_context(),
    )


def _endpoint() -> "Endpoint":
    # Imported late: its HTTP client would slow every start of the service.
    from memories.compression.endpoint import Endpoint

    return Endpoint.from_environment()


def _endpoint_context() -> dict[str, Any]:
    try:
        endpoint = _endpoint()
    except Refusal as refusal:
        return {"endpoint_problem": str(refusal)}
    return {"address": endpoint.address(), "model": endpoint.model}


@action
def send(request: HttpRequest) -> None:
    endpoint = _endpoint()
    if request.POST.get("address") != endpoint.address():
        raise Invalid(_("The endpoint has changed since you opened the page. Nothing was sent."))
    first, count = max([1, *numbers(request, "part")]), max([1, *numbers(request, "parts")])
    entries = task_entries(clean_name(request.POST.get("pool")) or "")
    entry_ids = list(entries.values_list("id", flat=True))
    entry_ids = entry_ids[(first - 1) * FACTS_PER_PART :][: count * FACTS_PER_PART]
    run(
        _("Asking %(model)s") % {"model": endpoint.model},
        partial(_send, endpoint, entry_ids, first),
    )


def _send(endpoint: "Endpoint", entry_ids: list[int], first: int, job: Job) -> None:
    tally = Tally()
    try:
        endpoint.propose(entry_ids, tally, job.progress)
    except Refusal as refusal:
        details = {"part": first + job.progress.done, "reason": refusal}
        job.note(messages.ERROR, _("Part %(part)d was not finished. %(reason)s") % details)
    if job.progress.done:
        job.notes.extend(_notes(tally))


def _notes(tally: Tally) -> list[tuple[int, str]]:
    notes = [
        (messages.WARNING, _("%(flaw)s: %(count)d.") % {"flaw": flaw.label, "count": count})
        for flaw, count in tally.flaws.items()
    ]
    if tally.proposed:
        return [(messages.SUCCESS, describe_proposed(tally.proposed)), *notes]
    return notes or [(messages.INFO, _("The model found nothing to merge."))]
