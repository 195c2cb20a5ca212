"""Forms only gather what was typed. The services check it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from memories.admin.filters import options, pool_choices
from memories.errors import Refusal
from memories.models import SHARED, Entry, Kind, Reach
from memories.reach import describe_reach
from memories.services.pools import project_create
from memories.text import MAX_NAME_CHARS, unified_line_ends, with_line_ends_of


class ServiceForm(forms.Form):
    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """A refusal becomes an error of the form, which keeps what was typed."""
        try:
            yield
        except Refusal as refusal:
            self.add_error(None, str(refusal))


class PoolSelect(forms.Widget):
    """Lists `shared` and the projects, and of the chats' pools only those in `also`."""

    also: Sequence[str] = ()

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices = options(pool_choices(also=[value, *self.also]), value)
        return format_html('<select name="{}" id="{}">{}</select>', name, attrs["id"], choices)


class BodyField(forms.CharField):
    """Neither trimmed nor checked: the services say where a character cannot be stored."""

    def __init__(self, **options: Any) -> None:
        super().__init__(strip=False, **options)
        self.validators = []


class DestinationForm(ServiceForm):
    pool = forms.CharField(label=_("pool"), widget=PoolSelect, initial=SHARED)
    new_pool = forms.CharField(
        label=_("or a new project named"), max_length=MAX_NAME_CHARS, required=False
    )

    def pool_id(self) -> str:
        name = self.cleaned_data["new_pool"]
        return project_create(name) if name else str(self.cleaned_data["pool"])


class LiftPrivacyForm(forms.Form):
    lift_privacy = forms.BooleanField(
        label=_("change these too, so that they are no longer private"), required=False
    )


class TextForm(ServiceForm):
    key = forms.CharField(
        label=_("name"),
        required=False,
        help_text=_("An artifact needs a name. A fact may go without."),
    )
    content = BodyField(label=_("text"), widget=forms.Textarea({"rows": 7}))


def _described_reaches() -> list[tuple[str, str]]:
    label = '{} <span class="eco-muted">· {}</span>'
    return [(one.value, format_html(label, one.label, describe_reach(one))) for one in Reach]


class AddForm(TextForm, DestinationForm):
    field_order = ("kind", "key", "content", "reach", "pool", "new_pool")
    kind = forms.ChoiceField(
        label=_("kind"),
        choices=Kind.choices,
        initial=Kind.FACT,
        widget=forms.RadioSelect,
        help_text=_("A fact is a short statement. An artifact is a whole answer or document."),
    )
    reach = forms.ChoiceField(
        label=_("who gets it"),
        choices=_described_reaches,
        initial=Reach.MANUAL,
        widget=forms.RadioSelect,
        help_text=_("A manual fact that looks sensitive becomes private by itself."),
    )

    def entry_parts(self) -> dict[str, Any]:
        typed = self.cleaned_data
        reach = Reach(typed["reach"])
        # Leaving the default alone is no decision that the text may be shared.
        change = {"policy": reach.value} if reach == Reach.MANUAL else reach.as_change()
        text = unified_line_ends(typed["content"])
        return {"content": text, "kind": typed["kind"], "key": typed["key"], **change}


class EditForm(TextForm):
    """The hidden fields tell what the form began with, and so what the user has changed."""

    version = forms.CharField(widget=forms.HiddenInput)
    number = forms.IntegerField(widget=forms.HiddenInput)
    first_key = forms.CharField(widget=forms.HiddenInput, required=False)
    # For adding the text again, should the entry be deleted meanwhile.
    kind = forms.CharField(widget=forms.HiddenInput, required=False)
    pool = forms.CharField(widget=forms.HiddenInput, required=False)
    reach = forms.CharField(widget=forms.HiddenInput, required=False)

    @classmethod
    def of(cls, entry: Entry, text: str, **edits: str) -> "EditForm":
        kept = {name: getattr(entry, name) for name in ("version", "number", "kind", "reach")}
        began = {"key": entry.key, "first_key": entry.key, "content": text, "pool": entry.pool_id}
        return cls(initial=kept | began | edits)

    def edits(self, first_text: str) -> dict[str, Any]:
        """The parts that the user has changed."""
        typed = self.cleaned_data
        began = {"key": typed["first_key"], "content": first_text}
        now = {"key": typed["key"], "content": with_line_ends_of(first_text, typed["content"])}
        return {name: value for name, value in now.items() if value != began[name]}
