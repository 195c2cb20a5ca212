"""Asking a model: through its API, or by copying the task and pasting the reply."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.admin.base import whole_number
from memories.admin.compression.review import action, back_to_list, page, tell_tally
from memories.compression.asking import (
    FACTS_PER_PART,
    reply_propose,
    task_entries,
    task_facts,
    task_text,
)
from memories.compression.model_api import ModelApi, Run, settings_file
from memories.errors import Invalid, Refusal
from memories.queries.pools import pool_rows
from memories.text import clean_name

_STOPPING_SECONDS = 2


class ModelApiForm(forms.Form):
    url = forms.CharField(
        label=gettext_lazy("Address"),
        help_text=gettext_lazy("DeepSeek's, or any OpenAI-compatible API, even on this machine."),
    )
    model = forms.CharField(label=gettext_lazy("Model"))
    key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=gettext_lazy(
            "Kept in Ecolink's data folder, and in no backup or export. Left empty, the saved key"
            " stays for as long as the address does."
        ),
    )


def ask(request: HttpRequest) -> HttpResponse:
    """Opening this page sends nothing: it says what would be sent, and where."""
    offered = set(task_entries().order_by().values_list("pool", flat=True).distinct())
    pool_id = request.GET.get("pool", "")
    pool_id = pool_id if pool_id in offered else ""
    parts = Paginator(task_entries(pool_id).values_list("id", flat=True), FACTS_PER_PART)
    part = parts.get_page(request.GET.get("part"))
    reply = request.POST.get("reply", "")
    if request.method == "POST":
        try:
            tell_tally(request, reply_propose(reply))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            if not part.has_next():
                return back_to_list(request)
            following = urlencode({"pool": pool_id, "part": str(part.next_page_number())})
            return redirect(f"{reverse('admin:memories_merge_ask')}?{following}")
    facts = task_facts(list(part))
    return page(
        request,
        "ask",
        _("Ask a model"),
        pools=[pool for pool in pool_rows() if pool["id"] in offered],
        pool_id=pool_id,
        part=part,
        facts=len(facts),
        task=task_text(facts),
        parts_left=parts.num_pages - part.number + 1,
        facts_left=parts.count - (part.number - 1) * FACTS_PER_PART,
        reply=reply,
        **_describe_api(),
    )


def _describe_api() -> dict[str, Any]:
    api = ModelApi.load()
    try:
        return {"address": api.address(), "model": api.model}
    except Refusal as refusal:
        return {"api_problem": str(refusal)}


def set_up_api(request: HttpRequest) -> HttpResponse:
    current = ModelApi.load()
    form = ModelApiForm(request.POST or None, initial={"url": current.url, "model": current.model})
    if "forget" in request.POST:
        settings_file().unlink(missing_ok=True)
        return redirect("admin:memories_merge_ask")
    if form.is_valid():
        url, model, key = (form.cleaned_data[name] for name in ("url", "model", "key"))
        try:
            # A key must not follow the user to another provider.
            ModelApi(url, model, key or (current.key if url == current.url else "")).save()
            return redirect("admin:memories_merge_ask")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return page(request, "api", _("The model's API"), form=form, saved=settings_file().exists())


@action
def send(request: HttpRequest) -> None:
    api = ModelApi.load()
    if request.POST.get("address") != api.address():
        raise Invalid(_("The address has changed since you opened the page. Nothing was sent."))
    first, count = (max(whole_number(request.POST, name), 1) for name in ("part", "parts"))
    entries = task_entries(clean_name(request.POST.get("pool")) or "")
    rest = entries.values_list("id", flat=True)[(first - 1) * FACTS_PER_PART :]
    Run(api, list(rest[: count * FACTS_PER_PART]), first).start()


def progress(request: HttpRequest) -> HttpResponse:
    if (run := Run.current) and run.is_alive():
        return render(request, "admin/memories/merge/progress.html", {"run": run})
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})


@action
def stop(_request: HttpRequest) -> None:
    if run := Run.current:
        run.stop.set()
        run.join(_STOPPING_SECONDS)
