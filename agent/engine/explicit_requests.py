"""Keeps what the user explicitly asked for, when the model has not. So a model without tools gets a lasting state."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from agent.calls.binding import Binding
from agent.calls.structured import Unreadable, ask_for
from agent.context.tools.remember import drafted
from agent.llm.errors import Cancelled, ModelError
from agent.services.memories import operations
from agent.services.memories.intents import Intent
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from frames.models import EventKind
from frames.rules.authority import DIMENSION_OF
from frames.rules.values import Evidence
from frames.rules.vocabulary import Dimension, Keeping, Kind, Persistence, Source, Support
from frames.store.candidates import Observation
from kairo_core.limits import FIELD_VALUE_CHARS
from memory.models import Kind as MemoryKind

NAME_KEY = "what to call the user"
# Past this, a request counts only if it opens the message. A longer one is probably pasted.
LONGEST_LEAD = 300

_OPENING = r"(?:^|(?<=[.!?,;]\s))(?:(?:and|also|but|oh|ok|please|just|from now on),? )*"
_REMEMBER = re.compile(
    _OPENING
    + r"(?:(?:can|could|will|would) you (?:please )?)?(?:remember|keep in mind|(?:don't|do not) forget)"
    r"(?: that\b|(?: th(?:is|ese))?[:,]| this\b| (?:I|I'm|my|we|our)\b)",
    re.IGNORECASE | re.MULTILINE,
)
_CALL_ME = re.compile(
    "(?i:" + _OPENING + r"(?:you can )?call me )(?P<name>[^\W\d_][\w'.-]{0,30}(?: [A-Z][\w'.-]{0,30}){0,2})"
    r"(?i:,? (?:please|from now on))?(?:[.!,]|$)",
)
_NOT_A_NAME = re.compile(
    r"(?:back|later|tomorrow|today|tonight|now|soon|maybe|crazy|asap|anytime|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b",
    re.IGNORECASE,
)
# What follows one of these may be someone else's words.
_QUOTING = re.compile(r"""[:"“„«>`]|(?:^|\s)'|\b(?:wrote|writes|said|says|texted)\b""")

LABELLING = (
    "Label a note that the user wants remembered. The key is its topic, in one to three words. The kind is "
    "preference for a like, a dislike or a wish about answers; goal for something to achieve; otherwise belief.\n"
    'Note: I am allergic to nuts\n{"key": "allergy", "kind": "belief"}\n'
    'Note: I like short answers\n{"key": "answer length", "kind": "preference"}\n'
    'Note: my sister is called Ines\n{"key": "sister name", "kind": "belief"}\n'
    'Note: I want to run a marathon\n{"key": "marathon", "kind": "goal"}'
)


class Label(BaseModel):
    key: str = Field(min_length=1, max_length=40)
    kind: Literal["belief", "preference", "goal"]


def what_is_asked(message: str) -> str | None:
    """A key for the request that the message makes, if it makes one. The pattern decides nothing more."""
    plain = message[: LONGEST_LEAD + 200].replace("’", "'")
    name = _CALL_ME.search(plain)
    if name and _is_the_users(name) and not _NOT_A_NAME.match(name["name"]):
        return NAME_KEY
    if (note := _REMEMBER.search(plain)) and _is_the_users(note):
        return " ".join(reducers.topics_of(plain[: note.start()] + plain[note.end() :])) or None
    return None


def keep_what_was_asked(running: RunningTurn, binding: Binding) -> None:
    """Keeps the whole message, beside whatever else is there. Only the same words take the place of a field."""
    if running.has_kept_something or not (key := what_is_asked(running.words)):
        return
    value = f'the user said "{running.words.strip()}"'
    if len(value) <= FIELD_VALUE_CHARS and _keep_in_frame(running, binding, key, value):
        return
    if running.session.keeping is not Keeping.NOTHING:
        evidence = Evidence(Support.USER_STATED, ref=running.question.ref, said_at=running.question.at)
        draft = drafted(running, MemoryKind.NOTE, running.words, {}, evidence).model_copy(
            update={"protected": True}
        )
        running.intents.append(Intent("keep", operations.Keeping(draft=draft), backed=True))


def _is_the_users(request: re.Match[str]) -> bool:
    return request.start() <= LONGEST_LEAD and not _QUOTING.search(request.string[: request.start()])


def _keep_in_frame(running: RunningTurn, binding: Binding, key: str, value: str) -> bool:
    """Says whether the frame had room."""
    evidence = Evidence(Support.USER_STATED, running.words.strip(), running.question.ref, running.question.at)
    dimension, made = (
        Dimension.PREFERENCES,
        reducers.origin(Source.PRESENT_USER_EVENT, "explicit request", evidence=evidence),
    )
    label = None if binding.profile.tools or key == NAME_KEY else _label(running, binding)
    if label and label.key.strip():
        kind, key = Kind(label.kind), label.key.strip().casefold()
        dimension, made = (
            DIMENSION_OF[kind],
            reducers.origin(Source.VALIDATED_SELF_AUTHORSHIP, "label", kind=kind, evidence=evidence),
        )
    fields = running.handle.view(running.question.at).within(dimension)
    proposals = [
        running.handle.draft(dimension, same.address.key, None, Persistence.GLOBAL, made)
        for same in fields
        if same.value == value
    ]
    # A key that two facts share would have one replace the other, also in two chats at once.
    proposals.append(
        running.handle.draft(
            dimension, f"{key[:100]} #{running.question.seq}", value, Persistence.GLOBAL, made
        )
    )
    running.decide(Observation(EventKind.USER_REQUEST, running.question.text, proposals=proposals))
    return proposals[-1].address in running.handle.overlay.fields


def _label(running: RunningTurn, binding: Binding) -> Label | None:
    """The model only files the note. Its value stays the user's own words, which a small model would garble."""
    try:
        return ask_for(
            Label, running.caller("label"), binding, LABELLING, f"Note: {running.words}", most_tokens=40
        )
    except Cancelled:
        raise
    except (ModelError, Unreadable):
        return None
