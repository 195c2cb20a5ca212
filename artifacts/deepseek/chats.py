"""Whole chats: the site's history, and both layouts of its account export."""

from dataclasses import replace
from typing import Any

from artifacts.deepseek.messages import Answer, Chat, Problem, is_refusal, read_answer
from artifacts.deepseek.values import (
    MessageId,
    as_dict,
    as_dicts,
    as_id,
    as_text,
    as_time,
    parse_json,
)

Messages = dict[MessageId, dict[str, Any]]


def decode_history(raw: str) -> Chat:
    """From the body of a `history_messages` response."""
    reply = parse_json(raw.removeprefix("\ufeff"))
    if is_refusal(reply):
        return Chat(problem=Problem.REFUSED)
    data = as_dict(as_dict(as_dict(reply).get("data")).get("biz_data"))
    return _listed_chat(as_dict(data.get("chat_session")), data.get("chat_messages"), "message_id")


def decode_export(document: Any) -> list[Chat]:
    """From parsed JSON: the older `conversations.json`, or one file of `chat_sessions/`."""
    chats = map(as_dict, document if isinstance(document, list) else [document])
    return [
        _mapped_chat(chat) if "mapping" in chat else _listed_chat(chat, chat.get("messages"), "id")
        for chat in chats
    ]


def _listed_chat(session: dict[str, Any], listed: Any, id_field: str) -> Chat:
    if not isinstance(listed, list):
        return Chat(problem=Problem.UNKNOWN_FORMAT)
    messages = {
        message_id: message
        for message in map(as_dict, listed)
        if (message_id := as_id(message.get(id_field))) is not None
    }
    if listed and not messages:
        return Chat(problem=Problem.UNKNOWN_FORMAT)
    tip = as_id(session.get("current_message_id"))
    return _chat(session, messages, max(messages, key=_rank, default=None) if tip is None else tip)


def _mapped_chat(session: dict[str, Any]) -> Chat:
    """This layout has no roles, no statuses and no current branch: the newest message shows it."""
    if not isinstance(session["mapping"], dict):
        return Chat(problem=Problem.UNKNOWN_FORMAT)
    messages: Messages = {}
    for node_id, node in session["mapping"].items():
        if message := as_dict(as_dict(node).get("message")):
            kinds = [fragment.get("type") for fragment in as_dicts(message.get("fragments"))]
            role = "USER" if "REQUEST" in kinds or "FILE" in kinds else "ASSISTANT"
            implied = {"role": role, "status": "FINISHED", "parent_id": node.get("parent")}
            messages[node_id] = implied | message

    def age(node_id: MessageId) -> tuple[float, tuple[int, str]]:
        time = as_time(messages[node_id].get("inserted_at"))
        return time.timestamp() if time else 0, _rank(node_id)

    parents = {as_id(message["parent_id"]) for message in messages.values()}
    leaves = [node_id for node_id in messages if node_id not in parents]
    return replace(_chat(session, messages, max(leaves, key=age, default=None)), has_statuses=False)


def _rank(message_id: MessageId) -> tuple[int, str]:
    """Numeric order, for ids that may be strings."""
    return len(str(message_id)), str(message_id)


def _chat(session: dict[str, Any], messages: Messages, tip: MessageId | None) -> Chat:
    visible: dict[MessageId, None] = {}
    while tip is not None and tip in messages and tip not in visible:
        visible[tip] = None
        tip = as_id(messages[tip].get("parent_id"))
    answers = {
        message_id: _answer(message, message_id, current=message_id in visible)
        for message_id, message in messages.items()
        if as_text(message.get("role")).upper() not in ("USER", "SYSTEM")
    }
    branch = [answers[one] for one in reversed(visible) if one in answers]
    return Chat(
        id=str(as_id(session.get("id")) or ""),
        title=as_text(session.get("title")),
        answers=list(answers.values()),
        branch=[answer for answer in branch if answer.complete],
        problem=None if messages else Problem.NOTHING_READ,
    )


def _answer(message: dict[str, Any], message_id: MessageId, *, current: bool) -> Answer:
    answer = read_answer(message, message_id, current=current)
    is_known = as_text(message.get("role")).upper() == "ASSISTANT"
    return answer if is_known else replace(answer, problem=Problem.UNKNOWN_FORMAT)
