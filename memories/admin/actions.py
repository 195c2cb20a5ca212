"""What can be done to the selected memories. An entry's own buttons post to these too."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from memories.admin.base import (
    BY_OWNER,
    ServiceAdmin,
    answers,
    report,
    seen_position,
    writing_as_seen,
)
from memories.admin.forms import DestinationForm, LiftPrivacyForm
from memories.models import Reach
from memories.models.entries import EntryQuerySet
from memories.reach import describe_reach
from memories.services import organising
from memories.services.trash import entries_trash

NAME_CLASH_RULE = _(
    "Nothing is overwritten: a memory whose name is already in use there gets a number after it."
)


@admin.action(description=_("Make private"))
def make_private(
    model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet
) -> HttpResponse:
    return _set_reach(model_admin, request, entries, Reach.PRIVATE)


@admin.action(description=_("Make manual"))
def make_manual(
    model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet
) -> HttpResponse:
    return _set_reach(model_admin, request, entries, Reach.MANUAL)


@admin.action(description=_("Set to “This project”"))
def make_project(
    model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet
) -> HttpResponse:
    return _set_reach(model_admin, request, entries, Reach.PROJECT)


@admin.action(description=_("Make universal"))
def make_universal(
    model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet
) -> HttpResponse:
    return _set_reach(model_admin, request, entries, Reach.UNIVERSAL)


def _set_reach(
    model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet, reach: Reach
) -> HttpResponse:
    if reach != Reach.PRIVATE:
        if entries.filter(pool__private=True).exists():
            messages.warning(request, _("Memories in a private pool stay private."))
        entries = entries.filter(pool__private=False)
        private = entries.filter(private=True)
        # Among others, a private memory is easily selected by mistake.
        if private.exists() and entries.public().exists():
            form = LiftPrivacyForm(answers(request))
            if not form.is_valid():
                return model_admin.confirmation(
                    request,
                    private,
                    title=_("Set to “%(reach)s”") % {"reach": reach.label},
                    question=_("These are private. Should they change too?"),
                    explanation=[f"{reach.label} · {describe_reach(reach)}"],
                    form=form,
                )
            entries = entries if form.cleaned_data["lift_privacy"] else entries.public()
    with writing_as_seen(request, entries):
        count = organising.entries_set_reach(entries, reach, BY_OWNER, seen=seen_position(request))
    done = ngettext(
        "%(count)d memory is now “%(reach)s”.", "%(count)d memories are now “%(reach)s”.", count
    )
    return report(request, done, count, reach=reach.label)


@admin.action(description=_("Pin"))
def pin(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    with writing_as_seen(request, entries):
        count = organising.entries_pin(entries, pinned=True)
    done = ngettext("Pinned %(count)d memory.", "Pinned %(count)d memories.", count)
    return report(request, done, count)


@admin.action(description=_("Unpin"))
def unpin(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    with writing_as_seen(request, entries):
        count = organising.entries_pin(entries, pinned=False)
    done = ngettext("Unpinned %(count)d memory.", "Unpinned %(count)d memories.", count)
    return report(request, done, count)


@admin.action(description=_("Archive"))
def archive(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    with writing_as_seen(request, entries):
        count = organising.entries_archive(entries, archived=True)
    done = ngettext("Archived %(count)d memory.", "Archived %(count)d memories.", count)
    return report(request, done, count)


@admin.action(description=_("Unarchive"))
def unarchive(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    with writing_as_seen(request, entries):
        count = organising.entries_archive(entries, archived=False)
    done = ngettext("Unarchived %(count)d memory.", "Unarchived %(count)d memories.", count)
    return report(request, done, count)


@admin.action(description=_("Move to another pool"))
def move(model_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    form = DestinationForm(answers(request))
    if form.is_valid():
        with form.showing_refusals(), writing_as_seen(request, entries):
            count, renamed = organising.entries_move(entries, form.pool_id())
    if not form.is_valid():
        return model_admin.confirmation(
            request,
            entries,
            title=_("Move"),
            question=_("Where should these memories go?"),
            explanation=[NAME_CLASH_RULE],
            form=form,
        )
    report_renamed(request, renamed)
    done = ngettext("Moved %(count)d memory.", "Moved %(count)d memories.", count)
    return report(request, done, count)


@admin.action(description=_("Move to the trash"))
def trash(_admin: ServiceAdmin, request: HttpRequest, entries: EntryQuerySet) -> HttpResponse:
    with writing_as_seen(request, entries):
        count = entries_trash(entries)
    done = ngettext(
        "Moved %(count)d memory to the trash.", "Moved %(count)d memories to the trash.", count
    )
    return report(request, done, count)


def report_renamed(request: HttpRequest, count: int) -> None:
    if count:
        warning = ngettext(
            "%(count)d name was already in use, and now ends in a number such as “(2)”.",
            "%(count)d names were already in use, and now end in a number such as “(2)”.",
            count,
        )
        messages.warning(request, warning % {"count": count})
