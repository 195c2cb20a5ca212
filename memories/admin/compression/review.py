"""The list of merges, and its buttons."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, ngettext_lazy

from memories.admin.compression.base import action, numbers, page, run
from memories.admin.compression.cards import cards_of
from memories.admin.compression.jobs import Job, runner
from memories.compression import settling
from memories.compression.cautions import Caution
from memories.compression.duplicates import duplicates_propose
from memories.compression.proposals import DECLINED
from memories.errors import Conflict, Invalid, Missing
from memories.models import Merge

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_PER_PAGE = 20
_LINES = 6
_WAITING = Q(status=Merge.Status.PROPOSED)
_SAFE = Q(cautions="")
_PLACES = Q(cautions__in=[Caution.KEYS, Caution.POOLS, f"{Caution.KEYS} {Caution.POOLS}"])


class Tab(NamedTuple):
    label: "StrOrPromise"
    hint: "StrOrPromise"
    merges: Q
    verbs: tuple[str, ...] = ("accept", "reject")


TABS = {
    "repeats": Tab(
        gettext_lazy("Plain repeats"),
        gettext_lazy("The same words in the same pool. No name or detail is lost."),
        _WAITING & _SAFE,
    ),
    "places": Tab(
        gettext_lazy("Other name or pool"),
        gettext_lazy(
            "The same words under other names or in other pools. They may be separate facts,"
            " such as one setting in two projects. The result keeps one name and one pool."
        ),
        _WAITING & _PLACES,
    ),
    "wording": Tab(
        gettext_lazy("Different wording"),
        gettext_lazy("Read the marked words first: what the result lacks will be dropped."),
        _WAITING & ~_SAFE & ~_PLACES,
    ),
    "accepted": Tab(
        Merge.Status.ACCEPTED.label,
        gettext_lazy("Replaced facts are in the trash. You can undo a merge until you erase them."),
        Q(status=Merge.Status.ACCEPTED),
        ("undo",),
    ),
    "rejected": Tab(
        Merge.Status.REJECTED.label,
        gettext_lazy("Rejected and undone merges are not proposed again unless a text changes."),
        Q(status__in=DECLINED),
        ("reconsider",),
    ),
}


class Verb(NamedTuple):
    label: "StrOrPromise"
    perform: Callable[[int], bool | None]
    report: "StrOrPromise"
    order: str = "id"


VERBS = {
    "accept": Verb(
        gettext_lazy("Accept"),
        settling.merge_accept,
        ngettext_lazy("Accepted %d merge.", "Accepted %d merges."),
    ),
    "reject": Verb(
        gettext_lazy("Reject"),
        settling.merge_reject,
        ngettext_lazy("Rejected %d merge.", "Rejected %d merges."),
    ),
    "undo": Verb(
        gettext_lazy("Undo"),
        settling.merge_undo,
        ngettext_lazy("Undid %d merge.", "Undid %d merges."),
        order="-settled_at",
    ),
    "reconsider": Verb(
        gettext_lazy("Reconsider"),
        settling.merge_reconsider,
        ngettext_lazy("%d merge is waiting again.", "%d merges are waiting again."),
    ),
}


def merge_list(request: HttpRequest) -> HttpResponse:
    for level, text in runner.collect():
        messages.add_message(request, level, text)
    job = runner.job
    counts = Merge.objects.aggregate(
        newest=Max("id"), **{name: Count("id", filter=tab.merges) for name, tab in TABS.items()}
    )
    name = request.GET.get("tab", "")
    if name not in TABS:
        name = next((name for name in TABS if counts[name]), "repeats")
    tab = TABS[name]
    merges = Merge.objects.filter(tab.merges).order_by("-settled_at", "id")
    sheet = Paginator(merges, _PER_PAGE).get_page(request.GET.get("page"))
    start = (sheet.number - 1) * _PER_PAGE
    return page(
        request,
        "list",
        _("Compression"),
        parent=None,
        job=job,
        tabs=[(each, TABS[each].label, counts[each]) for each in TABS],
        tab=name,
        hint=tab.hint,
        verbs=[(verb, VERBS[verb].label) for verb in tab.verbs],
        sheet=sheet,
        cards=cards_of(merges[start : start + _PER_PAGE], lines=_LINES),
        newest=counts["newest"],
    )


def progress(request: HttpRequest) -> HttpResponse:
    if (job := runner.job) and not job.finished.is_set():
        return render(request, "admin/memories/merge/progress.html", {"job": job})
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})


@action
def stop(_request: HttpRequest) -> None:
    if job := runner.job:
        job.progress.stopping = True


@action
def search(_request: HttpRequest) -> None:
    def work(job: Job) -> None:
        if found := duplicates_propose(job.progress):
            job.note(messages.SUCCESS, describe_proposed(found))
        else:
            job.note(messages.INFO, _("No new duplicates were found."))

    run(_("Looking for duplicates"), work)


def describe_proposed(count: int) -> str:
    return ngettext("Proposed %d merge.", "Proposed %d merges.", count) % count


@action
def settle(request: HttpRequest) -> None:
    """Apply a verb to one merge, to those ticked, or to a whole tab."""
    name = next((name for name in VERBS if name in request.POST), None)
    if not name:
        raise Invalid
    verb, scope = VERBS[name], request.POST[name]
    merges = Merge.objects.order_by(verb.order).values_list("id", flat=True)
    if scope == "all" and (tab := TABS.get(request.POST.get("tab", ""))):
        # Not those that a model has proposed since the user saw the page.
        seen = merges.filter(tab.merges, id__lte=max(numbers(request, "newest"), default=0))
        return run(str(verb.label), partial(_settle_each, verb, list(seen)))
    chosen = numbers(request, "ticked" if scope == "ticked" else name)[:_PER_PAGE]
    if not chosen:
        raise Invalid(_("Tick at least one merge first."))
    known = list(merges.filter(id__in=chosen))
    job = Job(str(verb.label))
    try:
        return _settle_each(verb, [*known, *set(chosen).difference(known)], job)
    finally:
        for level, text in job.notes:
            messages.add_message(request, level, text)


def _settle_each(verb: Verb, merge_ids: list[int], job: Job) -> None:
    """Each merge stands alone: one that is refused holds up no other."""
    job.progress.total = len(merge_ids)
    done = kept = 0
    refused: Counter[str] = Counter()
    try:
        for merge_id in merge_ids:
            job.progress.step()
            try:
                kept += verb.perform(merge_id) is False
                done += 1
            except (Conflict, Missing) as refusal:
                refused[str(refusal)] += 1
    finally:
        if done:
            job.note(messages.SUCCESS, verb.report % done)
        if kept:
            job.note(messages.INFO, _describe_kept(kept))
        for reason, count in refused.most_common(5):
            details = {"count": count, "reason": reason}
            job.note(messages.WARNING, _("Skipped %(count)d. %(reason)s") % details)


def _describe_kept(count: int) -> str:
    return ngettext(
        "%(count)d result was changed after its merge, and was left as it is now.",
        "%(count)d results were changed after their merges, and were left as they are now.",
        count,
    ) % {"count": count}
