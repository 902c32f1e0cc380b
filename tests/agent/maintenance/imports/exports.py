"""Builds small exports. A message is (id, parent, role, text), with an optional dict of overrides."""

import io
import json
import zipfile
from datetime import UTC, datetime

MAY_2023 = 1_684_922_400  # 2023-05-24T10:00:00Z
PAIR = [("q", None, "user", "Where do puffins nest?"), ("a", "q", "assistant", "In burrows on cliffs.")]
RETRIED = [*PAIR, ("b", "q", "assistant", "On sea stacks.")]


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def _numbered(messages):
    for place, (key, parent, role, text, *more) in enumerate(messages):
        yield key, parent, role, text, MAY_2023 + place, more[0] if more else {}


def chatgpt(messages=PAIR, **overrides):
    mapping = {"root": {"parent": None, "message": None}}
    for key, parent, role, text, at, more in _numbered(messages):
        message = {
            "id": key,
            "author": {"role": role},
            "create_time": at,
            "content": {"content_type": "text", "parts": [text]},
            "metadata": {"model_slug": "gpt-4o"} if role == "assistant" else {},
        }
        mapping[key] = {"parent": parent or "root", "message": message | more}
    chat = {"id": "c1", "title": "Seabirds", "create_time": MAY_2023, "current_node": messages[-1][0]}
    return chat | {"mapping": mapping} | overrides


def claude(messages=PAIR, **overrides):
    listed = [
        {
            "uuid": key,
            "parent_message_uuid": parent or "00000000-0000-4000-8000-000000000000",
            "sender": "human" if role == "user" else role,
            "content": [{"type": "text", "text": text}],
            "created_at": iso(at),
        }
        | more
        for key, parent, role, text, at, more in _numbered(messages)
    ]
    return {
        "uuid": "c1",
        "name": "Seabirds",
        "created_at": iso(MAY_2023),
        "chat_messages": listed,
    } | overrides


def openwebui(messages=PAIR, **overrides):
    tree = {
        key: {"id": key, "parentId": parent, "role": role, "content": text, "timestamp": at} | more
        for key, parent, role, text, at, more in _numbered(messages)
    }
    history = {"currentId": messages[-1][0], "messages": tree}
    chat = {"title": "Seabirds", "timestamp": MAY_2023 * 1000, "history": history}
    return {"id": "c1", "chat": chat} | overrides


def line(text, **overrides):
    return {"ts": iso(MAY_2023), "session_id": "s1", "speaker": "user", "text": text} | overrides


def jsonl(*lines):
    return "".join(json.dumps(each) + "\n" for each in lines)


def chain(count, prefix="m"):
    return [
        (
            f"{prefix}{n}",
            f"{prefix}{n - 1}" if n else None,
            ("user", "assistant")[n % 2],
            f"Note {prefix}{n}.",
        )
        for n in range(count)
    ]


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return packed.getvalue()
