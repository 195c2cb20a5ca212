"""The list of merges with its buttons, and one merge in full, which the user may amend."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, ngettext_lazy
from django.views.decorators.http import require_POST

from memories.admin.base import site_page, whole_number
from memories.admin.compression.cards import cards_of
from memories.compression import settling
from memories.compression.asking import Tally
from memories.compression.comparing import Caution
from memories.compression.duplicates import duplicates_propose
from memories.compression.model_api import Run
from memories.compression.proposals import DECLINED, MAX_MEMBERS
from memories.errors import Conflict, Invalid, Missing, Refusal
from memories.models import Merge
from memories.text import with_line_ends_of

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
    decisions: tuple[str, ...] = ("accept", "reject")


TABS = {
    "repeats": Tab(
        gettext_lazy("Plain repeats"),
        gettext_lazy("The same words in the same pool. No name or detail is lost."),
        _WAITING & _SAFE,
    ),
    "places": Tab(
        gettext_lazy("Other name or pool"),
        gettext_lazy(
            "The same words under other names or in other chats. They may be separate facts, such"
            " as one value for two servers. The result keeps one name and one pool."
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


class Decision(NamedTuple):
    label: "StrOrPromise"
    perform: Callable[[int], list[settling.Remark] | None]
    report: "StrOrPromise"
    order: tuple[str, ...] = ("id",)


DECISIONS = {
    "accept": Decision(
        gettext_lazy("Accept"),
        settling.merge_accept,
        ngettext_lazy("Accepted %d merge.", "Accepted %d merges."),
    ),
    "reject": Decision(
        gettext_lazy("Reject"),
        settling.merge_reject,
        ngettext_lazy("Rejected %d merge.", "Rejected %d merges."),
    ),
    "undo": Decision(
        gettext_lazy("Undo"),
        settling.merge_undo,
        ngettext_lazy("Undid %d merge.", "Undid %d merges."),
        order=("-settled_at", "-id"),
    ),
    "reconsider": Decision(
        gettext_lazy("Reconsider"),
        settling.merge_reconsider,
        ngettext_lazy("%d merge is waiting again.", "%d merges are waiting again."),
    ),
}


def page(request: HttpRequest, template: str, title: object, **context: Any) -> HttpResponse:
    parent = {"url": reverse("admin:memories_merge_changelist"), "title": _("Compression")}
    shared = {"title": title, "parent": parent}
    return site_page(request, f"admin/memories/merge/{template}.html", **shared | context)


def back_to_list(request: HttpRequest) -> HttpResponse:
    place = {name: value for name in ("tab", "page") if (value := request.POST.get(name))}
    return redirect(f"{reverse('admin:memories_merge_changelist')}?{urlencode(place)}".rstrip("?"))


def action(perform: Callable[[HttpRequest], None]) -> Callable[[HttpRequest], HttpResponse]:
    """A view for a button, which leads back to the list."""

    @require_POST
    @wraps(perform)
    def view(request: HttpRequest) -> HttpResponse:
        perform(request)
        return back_to_list(request)

    return view


def _numbers(request: HttpRequest, name: str) -> list[int]:
    given = request.POST.getlist(name)
    return [int(value) for value in given if value.isdecimal() and len(value) < 18]


def merge_list(request: HttpRequest) -> HttpResponse:
    run = _collect_run(request)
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
        run=run,
        tabs=[(each, TABS[each].label, counts[each]) for each in TABS],
        tab=name,
        hint=tab.hint,
        decisions=[(each, DECISIONS[each].label) for each in tab.decisions],
        sheet=sheet,
        cards=cards_of(merges[start : start + _PER_PAGE], lines=_LINES),
        newest=counts["newest"],
    )


def merge_detail(request: HttpRequest, object_id: int) -> HttpResponse:
    cards = cards_of(Merge.objects.filter(id=object_id), lines=MAX_MEMBERS)
    if not cards:
        messages.warning(request, str(settling.NoLongerOpen()))
        return back_to_list(request)
    card = cards[0]
    members = [line.entry_id for line in card.lines]
    content, stays, included = card.merge.content, card.merge.result_id, members
    if request.method == "POST":
        content = with_line_ends_of(content, request.POST.get("content", ""))
        stays = next(iter(_numbers(request, "stays")), stays)
        included = _numbers(request, "included")
        try:
            leaving_out = set(members).difference(included)
            settling.merge_accept(
                object_id, content=content, result_id=stays, leaving_out=leaving_out
            )
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, DECISIONS["accept"].report % 1)
            return back_to_list(request)
    return page(
        request,
        "detail",
        _("Review a merge"),
        card=card,
        amendable=card.merge.status == Merge.Status.PROPOSED and not card.outdated,
        tab=request.GET.get("tab", ""),
        content=content,
        stays=stays,
        included=included,
    )


@action
def search(request: HttpRequest) -> None:
    if found := duplicates_propose():
        tell_tally(request, Tally(found))
    else:
        messages.info(request, _("No new duplicates were found."))


@action
def settle(request: HttpRequest) -> None:
    """Apply a decision to one merge, to those ticked, or to a whole tab."""
    name = next((name for name in DECISIONS if name in request.POST), None)
    if not name:
        raise Invalid
    decision, scope = DECISIONS[name], request.POST[name]
    merges = Merge.objects.order_by(*decision.order).values_list("id", flat=True)
    if scope == "all" and (tab := TABS.get(request.POST.get("tab", ""))):
        # Not those that a model has proposed since the user saw the page.
        seen = merges.filter(tab.merges, id__lte=whole_number(request.POST, "newest"))
        return _settle_each(request, decision, list(seen))
    chosen = _numbers(request, "ticked" if scope == "ticked" else name)[:_PER_PAGE]
    if not chosen:
        raise Invalid(_("Tick at least one merge first."))
    known = list(merges.filter(id__in=chosen))
    return _settle_each(request, decision, [*known, *set(chosen).difference(known)])


def _settle_each(request: HttpRequest, decision: Decision, merge_ids: list[int]) -> None:
    """Each merge stands alone: one that is refused holds up no other."""
    done = 0
    remarks: Counter[settling.Remark] = Counter()
    refused: Counter[str] = Counter()
    try:
        for merge_id in merge_ids:
            try:
                remarks.update(decision.perform(merge_id))
                done += 1
            except (Conflict, Missing) as refusal:
                refused[str(refusal)] += 1
    finally:
        if done:
            messages.success(request, decision.report % done)
        _tell_counts(request, remarks)
        for reason, count in refused.most_common(5):
            details = {"count": count, "reason": reason}
            messages.warning(request, _("Skipped %(count)d. %(reason)s") % details)


def _collect_run(request: HttpRequest) -> Run | None:
    """Return a model's run while it lasts. Then say how it ended, once."""
    run = Run.current
    if run is None or run.is_alive():
        return run
    Run.current = None
    if run.failure:
        details = {"part": run.first_part + run.done, "reason": run.failure}
        messages.error(request, _("Part %(part)d was not finished. %(reason)s") % details)
    if run.done:
        tell_tally(request, run.tally)
    return None


def tell_tally(request: HttpRequest, tally: Tally) -> None:
    if count := tally.proposed:
        proposed = ngettext("Proposed %d merge.", "Proposed %d merges.", count)
        messages.success(request, proposed % count)
    elif not tally.flaws:
        messages.info(request, _("The model found nothing to merge."))
    _tell_counts(request, tally.flaws)


def _tell_counts(request: HttpRequest, counts: Mapping[Any, int]) -> None:
    for what, count in counts.items():
        messages.warning(request, _("%(what)s: %(count)d.") % {"what": what.label, "count": count})
