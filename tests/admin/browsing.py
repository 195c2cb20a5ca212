"""Using the admin in-process, with the values that its own pages hand to a browser."""

import re

from django.urls import reverse

from injections.delivery import Report, step
from memories.harvest.rules import model_write
from memories.harvest.tags import Tag
from memories.models import Source, Suggestion
from memories.services.entries import Provenance

HOME = "/admin/"
ENTRIES = "/admin/memories/entry/"
POOLS = "/admin/memories/pool/"
INBOX = "/admin/memories/suggestion/"
SETTINGS = "/admin/memories/preferences/"
CONVERSATIONS = "/admin/injections/conversation/"
TRASH = "/admin/trash/"


def page_of(entry):
    return reverse("admin:memories_entry_change", args=[entry.pk])


def rows(client, url):
    return list(client.get(url).context["cl"].result_list)


def notices(response):
    return " ".join(str(message) for message in response.context["messages"])


def selection(client, url, action, *ticked, everything=False):
    """What a browser would post from the list as it is now."""
    return {
        "action": action,
        "index": 0,
        "select_across": int(everything),
        "_selected_action": [row.pk for row in ticked or rows(client, url)],
        "seen": client.get(url).context["seen"],
    }


def post(client, url, data, *, on=None):
    response = client.post(url, data, follow=True, headers={"Referer": on or url})
    assert response.status_code == 200
    return response


def act(client, url, action, *ticked, everything=False):
    return post(client, url, selection(client, url, action, *ticked, everything=everything))


def click_reach(client, url, reach):
    """Press a button of the one control on a page."""
    [action] = re.findall(
        f'formaction="([^"]+)" name="reach" value="{reach}"', client.get(url).text
    )
    return post(client, action, {"reach": reach}, on=url)


def confirm(client, question, **answers):
    data = {"confirmed": "yes", **answers}
    for name, value in question.context["selection"]:
        data.setdefault(name, []).append(value)
    return post(client, question.wsgi_request.get_full_path(), data)


def as_a_textarea_sends(text):
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", "\r\n")


def form_in(response):
    values = {field.name: field.value() or "" for field in response.context["form"]}
    return values | {"content": as_a_textarea_sends(values["content"])}


def model_says(key, content, *, pool="shared", at=None):
    by = Provenance(Source.WEB, "chat", at)
    return model_write(Tag(key, content, "called"), pool_id=pool, by=by)


def open_conversation(conversation):
    step(conversation, Report([]), 3000)


def waiting():
    return set(Suggestion.objects.filter(status="waiting").values_list("content", flat=True))
