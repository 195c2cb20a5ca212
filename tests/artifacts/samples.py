"""DeepSeek's replies: the recorded cases, and builders for others."""

import json
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases" / "deepseek"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
STREAMS = sorted(name for name in EXPECTED if name.endswith(".sse"))
HISTORIES = sorted(name for name in EXPECTED if name.endswith(".history.json"))


def case(name):
    return (CASES / name).read_bytes().decode()


def events(*patches):
    return "".join(f"data: {json.dumps(patch, ensure_ascii=False)}\n\n" for patch in patches)


def opening(message_id=2, at=None):
    """A stream as far as its first, empty, piece of answer."""
    ready = {"request_message_id": message_id - 1, "response_message_id": message_id}
    response = {
        "message_id": message_id,
        "status": "WIP",
        "inserted_at": at and at.timestamp(),
        "fragments": [{"type": "RESPONSE", "content": ""}],
    }
    append = {"p": "response/fragments/-1/content", "o": "APPEND", "v": ""}
    return "event: ready\n" + events(ready, {"v": {"response": response}}, append)


def ending(status="FINISHED"):
    return events({"p": "response/status", "o": "SET", "v": status})


def stream(text, message_id=2, *, at=None, status="FINISHED", piece=3):
    pieces = ({"v": text[start : start + piece]} for start in range(0, len(text), piece))
    return opening(message_id, at) + events(*pieces) + ending(status)


def message(message_id, parent_id, text, *, at=None, role="ASSISTANT", status="FINISHED"):
    return {
        "message_id": message_id,
        "parent_id": parent_id,
        "role": role,
        "status": status,
        "inserted_at": at and at.timestamp(),
        "fragments": [{"type": "RESPONSE" if role == "ASSISTANT" else "REQUEST", "content": text}],
    }


def history(*messages, current=None, title=None):
    session = {"id": "chat", "title": title, "current_message_id": current}
    data = {"chat_session": session, "chat_messages": messages, "cache_control": "REPLACE"}
    return json.dumps({"code": 0, "data": {"biz_code": 0, "biz_data": data}})
