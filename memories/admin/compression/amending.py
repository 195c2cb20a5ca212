"""One merge in full, which the user may amend before accepting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from memories.admin.compression.base import back_to_list, numbers, page
from memories.admin.compression.cards import cards_of
from memories.admin.compression.review import VERBS
from memories.admin.line_ends import unified
from memories.compression.proposals import MAX_MEMBERS
from memories.compression.settling import Settled, merge_accept
from memories.errors import Refusal
from memories.models import Merge


def merge_detail(request: HttpRequest, object_id: int) -> HttpResponse:
    cards = cards_of(Merge.objects.filter(id=object_id), lines=MAX_MEMBERS)
    if not cards:
        messages.warning(request, str(Settled()))
        return back_to_list(request)
    card = cards[0]
    members = [line.entry_id for line in card.lines]
    content, stays, included = card.merge.content, card.merge.result_id, members
    if request.method == "POST":
        content = _as_typed(request.POST.get("content", ""), card.merge.content)
        stays = next(iter(numbers(request, "stays")), stays)
        included = numbers(request, "included")
        try:
            leaving_out = set(members).difference(included)
            merge_accept(object_id, content=content, result_id=stays, leaving_out=leaving_out)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, VERBS["accept"].report % 1)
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


def _as_typed(sent: str, proposed: str) -> str:
    """A browser sends every line end as CRLF, which is not an edit."""
    sent = sent.replace("\r\n", "\n")
    return proposed if sent == unified(proposed) else sent
