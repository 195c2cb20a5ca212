"""Forms only gather what was typed. The services check it."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from memories.admin.filters import options, pool_choices
from memories.admin.line_ends import unified, with_line_ends_of
from memories.models import SHARED, Entry, Kind, Policy, Preferences
from memories.services.pools import pool_choose
from memories.text import MAX_NAME_CHARS

_POLICY_HELP = _(
    "A universal memory opens every new DSH conversation. A manual one enters when you pick it, "
    "or when the web chat recalls it as a relevant fact."
)


class PoolSelect(forms.Widget):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices = pool_choices()
        if SHARED not in dict(choices):
            choices.insert(0, (SHARED, str(_("shared"))))
        return format_html(
            '<select name="{}" id="{}">{}</select>', name, attrs["id"], options(choices, value)
        )


class BodyField(forms.CharField):
    """Neither trimmed nor checked: the services say where a character cannot be stored."""

    def __init__(self, **options: Any) -> None:
        super().__init__(strip=False, **options)
        self.validators = []


class DestinationForm(forms.Form):
    pool = forms.CharField(label=_("pool"), widget=PoolSelect, initial=SHARED)
    new_pool = forms.CharField(
        label=_("or a new pool named"), max_length=MAX_NAME_CHARS, required=False
    )

    def pool_id(self) -> str:
        return pool_choose(self.cleaned_data["new_pool"] or self.cleaned_data["pool"])


class TextForm(forms.Form):
    key = forms.CharField(
        label=_("name"),
        required=False,
        help_text=_("An artifact needs a name. A fact may go without."),
    )
    content = BodyField(label=_("text"), widget=forms.Textarea({"rows": 7}))
    policy = forms.ChoiceField(
        label=_("classification"),
        choices=Policy.choices,
        initial=Policy.MANUAL,
        widget=forms.RadioSelect,
        help_text=_POLICY_HELP,
    )


class AddForm(TextForm, DestinationForm):
    field_order = ("kind", "key", "content", "policy", "pool", "new_pool")
    kind = forms.ChoiceField(
        label=_("kind"),
        choices=Kind.choices,
        initial=Kind.FACT,
        widget=forms.RadioSelect,
        help_text=_("A fact is a short statement. An artifact is a whole answer or document."),
    )


class EditForm(TextForm):
    """The hidden fields tell what the form began with, and so what the user has changed."""

    version = forms.CharField(widget=forms.HiddenInput)
    number = forms.IntegerField(widget=forms.HiddenInput)
    first_key = forms.CharField(widget=forms.HiddenInput, required=False)
    first_policy = forms.CharField(widget=forms.HiddenInput)
    # For adding the text again, should the entry be deleted meanwhile.
    kind = forms.CharField(widget=forms.HiddenInput, required=False)
    pool = forms.CharField(widget=forms.HiddenInput, required=False)

    @classmethod
    def of(cls, entry: Entry, text: str, **edits: str) -> "EditForm":
        shown = {"key": entry.key, "content": text, "policy": entry.policy}
        first = {"first_key": entry.key, "first_policy": entry.policy}
        kept = {name: getattr(entry, name) for name in ("version", "number", "kind")}
        return cls(initial=shown | edits | first | kept | {"pool": entry.pool_id})

    def edits(self, first_text: str) -> dict[str, str]:
        """The parts that the user has changed."""
        typed = self.cleaned_data
        edits = {
            name: typed[name] for name in ("key", "policy") if typed[name] != typed[f"first_{name}"]
        }
        if unified(typed["content"]) != unified(first_text):
            edits["content"] = with_line_ends_of(first_text, typed["content"])
        return edits


class PoolNameForm(forms.Form):
    name = forms.CharField(label=_("name"), max_length=MAX_NAME_CHARS, required=False)


class PoolMergeForm(forms.Form):
    into = forms.CharField(label=_("the pool that stays"), widget=PoolSelect)


class PreferencesForm(forms.Form):
    review_everything = Preferences._meta.get_field("review_everything").formfield()
    blocked_words = Preferences._meta.get_field("blocked_words").formfield()
