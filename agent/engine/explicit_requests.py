"""Keeps what the user explicitly asked for, when the model has not. So a model without tools gets a lasting state."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from agent.calls.binding import Binding
from agent.calls.structured import Unreadable, ask_for
from agent.llm.errors import Cancelled, ModelError
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from frames.models import EventKind
from frames.rules.authority import DIMENSION_OF
from frames.rules.values import Proposal
from frames.rules.vocabulary import Dimension, Kind, Persistence, Source
from frames.store.candidates import Observation
from kairo_core.text.words import terms

NAME_KEY = "what to call the user"
# A longer message is probably pasted, and its imperatives are not the user's.
LONGEST_REQUEST = 1500

_OPENING = r"(?:^|(?<=[.!?,;]\s))(?:(?:and|also|oh|ok|please|just|from now on),? )*"
_REMEMBER = re.compile(
    _OPENING
    + r"(?:(?:can|could|will|would) you (?:please )?)?(?:remember|keep in mind|(?:don't|do not) forget)"
    r"(?: that |(?: this)?[:,] *| (?=(?:I|I'm|my|we|our)\b))(?P<what>[^\n]{3,400}?)(?:[.!?](?:\s|$)|$)",
    re.IGNORECASE | re.MULTILINE,
)
_CALL_ME = re.compile(
    "(?i:" + _OPENING + r"(?:you can )?call me )(?P<what>[^\W\d_][\w'.-]{0,30}(?: [A-Z][\w'-]{0,30})?)"
    r"(?i:,? (?:please|from now on))?(?:[.!,]|$)",
    re.MULTILINE,
)
_NOT_A_NAME = re.compile(
    r"(?:back|later|tomorrow|today|tonight|now|soon|maybe|crazy|asap|anytime)\W*", re.IGNORECASE
)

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


@dataclass(frozen=True, slots=True)
class Asked:
    key: str
    words: str


def what_was_asked(message: str) -> list[Asked]:
    if len(message) > LONGEST_REQUEST:
        return []
    plain = message.replace("’", "'")
    names = [
        found["what"].rstrip(".")
        for found in _CALL_ME.finditer(plain)
        if not _NOT_A_NAME.fullmatch(found["what"])
    ]
    notes = [found["what"].strip() for found in _REMEMBER.finditer(plain)]
    return [
        *(Asked(NAME_KEY, name) for name in names[-1:]),
        *(Asked(" ".join(topics), note) for note in notes if (topics := reducers.topics_of(note))),
    ]


def keep_what_was_asked(running: RunningTurn, binding: Binding) -> None:
    if running.has_kept_something:
        return
    may_label = not binding.profile.tools
    for asked in what_was_asked(running.words):
        label = None
        if may_label and asked.key != NAME_KEY:
            label, may_label = _label(running, binding, asked.words), False
        running.decide(
            Observation(EventKind.USER_REQUEST, asked.words, proposals=[_proposal(running, asked, label)])
        )


def _label(running: RunningTurn, binding: Binding, note: str) -> Label | None:
    """The model only files the note. Its value stays the user's own words, which a small model would garble."""
    try:
        return ask_for(Label, running.caller("label"), binding, LABELLING, f"Note: {note}", most_tokens=40)
    except Cancelled:
        raise
    except (ModelError, Unreadable):
        return None


def _proposal(running: RunningTurn, asked: Asked, label: Label | None) -> Proposal:
    evidence = running.resolve(asked.words if terms(asked.words) else running.words)
    if label and label.key.strip() and not _would_displace_another(running, label, asked.words):
        kind = Kind(label.kind)
        authored = reducers.origin(Source.VALIDATED_SELF_AUTHORSHIP, "label", kind=kind, evidence=evidence)
        key = label.key.strip().casefold()
        return running.handle.draft(DIMENSION_OF[kind], key, _reported(asked), Persistence.GLOBAL, authored)
    stated = reducers.origin(Source.PRESENT_USER_EVENT, "explicit request", evidence=evidence)
    return running.handle.draft(
        Dimension.PREFERENCES, asked.key, _reported(asked), Persistence.GLOBAL, stated
    )


def _reported(asked: Asked) -> str:
    return asked.words if asked.key == NAME_KEY else f'the user said "{asked.words}"'


def _would_displace_another(running: RunningTurn, label: Label, note: str) -> bool:
    """A small model gives unrelated notes the same key. Only a note that shares a word replaces the earlier one."""
    view = running.handle.view(running.question.at)
    earlier = view.get(DIMENSION_OF[Kind(label.kind)], label.key.strip().casefold())
    evidence = earlier.provenance.evidence if earlier else None
    return earlier is not None and not set(terms(note)) & set(terms(evidence.quote if evidence else ""))
