"""What can be done to the selected memories. An entry's own buttons post to these too."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from memories.admin.base import BY_OWNER, ServiceAdmin, answers, go_back, seen_position
from memories.admin.forms import DestinationForm
from memories.models import Policy
from memories.models.entries import EntryQuerySet
from memories.services import organising
from memories.services.trash import entries_trash
from memories.transactions import writing

NAME_CLASH_RULE = _(
    "Nothing is overwritten: a memory whose name is already in use there gets a number after it."
)


@admin.action(description=_("Make universal"))
def make_universal(
    _admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet
) -> HttpResponse:
    count = organising.entries_classify(
        entries, Policy.UNIVERSAL, BY_OWNER, seen=seen_position(request)
    )
    done = ngettext("Made %(count)d memory universal.", "Made %(count)d memories universal.", count)
    return _report(request, done, count)


@admin.action(description=_("Make manual"))
def make_manual(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = organising.entries_classify(
        entries, Policy.MANUAL, BY_OWNER, seen=seen_position(request)
    )
    done = ngettext("Made %(count)d memory manual.", "Made %(count)d memories manual.", count)
    return _report(request, done, count)


@admin.action(description=_("Pin"))
def pin(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = organising.entries_pin(entries, pinned=True)
    done = ngettext("Pinned %(count)d memory.", "Pinned %(count)d memories.", count)
    return _report(request, done, count)


@admin.action(description=_("Unpin"))
def unpin(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = organising.entries_pin(entries, pinned=False)
    done = ngettext("Unpinned %(count)d memory.", "Unpinned %(count)d memories.", count)
    return _report(request, done, count)


@admin.action(description=_("Archive"))
def archive(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = organising.entries_archive(entries, archived=True)
    done = ngettext("Archived %(count)d memory.", "Archived %(count)d memories.", count)
    return _report(request, done, count)


@admin.action(description=_("Unarchive"))
def unarchive(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = organising.entries_archive(entries, archived=False)
    done = ngettext("Unarchived %(count)d memory.", "Unarchived %(count)d memories.", count)
    return _report(request, done, count)


@admin.action(description=_("Move to another pool"))
def move(model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    form = DestinationForm(answers(request))
    if not form.is_valid():
        return model_admin.confirmation(
            request,
            entries,
            title=_("Move"),
            question=_("Where should these memories go?"),
            explanation=[NAME_CLASH_RULE],
            form=form,
        )
    with writing():
        count, renamed = organising.entries_move(entries, form.pool_id())
    report_renamed(request, renamed)
    return _report(
        request, ngettext("Moved %(count)d memory.", "Moved %(count)d memories.", count), count
    )


@admin.action(description=_("Move to the trash"))
def trash(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    count = entries_trash(entries)
    done = ngettext(
        "Moved %(count)d memory to the trash.", "Moved %(count)d memories to the trash.", count
    )
    return _report(request, done, count)


def report_renamed(request: HttpRequest, count: int) -> None:
    if count:
        warning = ngettext(
            "%(count)d name was already in use, and now ends in a number such as “(2)”.",
            "%(count)d names were already in use, and now end in a number such as “(2)”.",
            count,
        )
        messages.warning(request, warning % {"count": count})


def _report(request: HttpRequest, done: str, count: int) -> HttpResponse:
    if count:
        return go_back(request, done % {"count": count})
    messages.info(request, _("There was nothing to change."))
    return go_back(request)
