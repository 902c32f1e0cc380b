"""The one decision on a line: it is shown as it is, shown with what came later, or left out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self, cast

from kairo_core.models import Persona
from kairo_core.text.words import terms
from memory.currency.lines import Line
from memory.currency.taken import How, Taken, TakenBack, taken_back
from memory.models import Stack
from memory.sight import WHOLE, Sight

LEFT_OUT = "[left out: the user had this forgotten]"
LONGEST_NOTE = 400
MOST_VERDICTS = 20_000


@dataclass(frozen=True, slots=True)
class Verdict:
    # Whether it may be shown at all, as something from the past.
    is_shown: bool = True
    # The paragraphs that tell something forgotten.
    forgotten: frozenset[int] = frozenset()
    overtaken: tuple[Taken, ...] = ()

    def marked(self, text: str) -> str:
        """The line, or any part of it, with what came later right after each paragraph that it overtook."""
        if not self.overtaken:
            return text
        paragraphs = text.split("\n")
        parts = [(paragraph, frozenset(terms(paragraph))) for paragraph in paragraphs]
        notes = defaultdict[str, set[int]](set)
        for fact in self.overtaken:
            notes[_note(fact)].update(at for at, part in enumerate(parts) if fact.is_outdated_in(*part))
        for note, places in notes.items():
            for at in places or [-1]:
                paragraphs[at] += f" [Later: {note}]"
        return "\n".join(paragraphs)

    def in_place(self, text: str, beside: Collection[str]) -> str:
        """For a message of the present chat, which keeps its place. What the messages `beside` it say needs no mark."""
        if self.forgotten:
            paragraphs = enumerate(text.split("\n"))
            text = "\n".join(
                dict.fromkeys(LEFT_OUT if at in self.forgotten else part for at, part in paragraphs)
            )
        elsewhere = [
            fact
            for fact in self.overtaken
            if not (fact.successor and any(ref in beside for ref in fact.successor.sources))
        ]
        return Verdict(overtaken=tuple(elsewhere)).marked(text)


CURRENT, GONE = Verdict(), Verdict(is_shown=False)


class Currency:
    """`leaving` are the messages and fields that a running turn takes off the screen. Memory learns of it later."""

    def __init__(
        self, known: TakenBack, leaving: Iterable[Line] = (), *, discreet: bool = False, sight: Sight = WHOLE
    ) -> None:
        self._known, self._discreet, self.sight = known, discreet, sight
        self._leaving = TakenBack([Taken(How.SET_ASIDE, line) for line in leaving])
        self._left = {fact.line.ref for fact in self._leaving.facts}

    @classmethod
    def of(cls, persona: Persona, *, discreet: bool = False, sight: Sight = WHOLE) -> Self:
        """A `discreet` one is for a reader who may not see what came later, and so gets no overtaken line."""
        corrected = Stack.objects.filter(persona=persona).values_list("corrected", flat=True).first()
        return cls(taken_back(persona, corrected or 0), discreet=discreet, sight=sight)

    @property
    def has_doubts(self) -> bool:
        """If not, every line is current, and a caller need not find out where its lines come from."""
        return bool(self._known.facts or self._left)

    def judge(self, line: Line) -> Verdict:
        if not self.sight.admits(line.enclosure):
            return GONE
        if not self.has_doubts:
            return CURRENT
        key = hash(line)
        if (verdict := cast(Verdict | None, self._known.known.get(key))) is None:
            if len(self._known.known) > MOST_VERDICTS:
                self._known.known.clear()
            verdict = self._known.known[key] = _judged(line, self._known)
        if self._left:
            is_shown = verdict.is_shown and not self._leaves(line) and _judged(line, self._leaving).is_shown
            overtaken = (
                fact for fact in verdict.overtaken if not (fact.successor and self._leaves(fact.successor))
            )
            verdict = Verdict(is_shown, verdict.forgotten, tuple(overtaken))
        if not verdict.overtaken:
            return verdict
        return (
            GONE if self._discreet else replace(verdict, overtaken=tuple(self._in_sight(verdict.overtaken)))
        )

    def shown(self, line: Line) -> str | None:
        verdict = self.judge(line)
        return verdict.marked(line.text) if verdict.is_shown else None

    def _in_sight(self, facts: Iterable[Taken]) -> Iterator[Taken]:
        """Of a change that was told out of sight, a reader learns only that the fact no longer holds."""
        for fact in facts:
            if fact.successor is None or self.sight.admits(fact.successor.enclosure):
                yield fact
            elif self.sight.admits(fact.line.enclosure):
                yield replace(fact, successor=None)

    def _leaves(self, line: Line) -> bool:
        return line.origin in self._left or (bool(line.sources) and self._left.issuperset(line.sources))


def _judged(line: Line, known: TakenBack) -> Verdict:
    is_shown, forgotten, overtaken = True, set[int](), []
    for fact in known.near(line):
        places = fact.places_in(line)
        if fact.how is How.OVERTAKEN:
            if places and _is_behind(line, fact, places):
                overtaken.append(fact)
        elif places or line.question in fact.sources:
            is_shown = False
            forgotten.update(places if fact.how is How.FORGOTTEN else ())
    return Verdict(is_shown, frozenset(forgotten), tuple(overtaken))


def _is_behind(line: Line, fact: Taken, places: list[int]) -> bool:
    """Not if it is the later word itself, or has only what the two have in common."""
    if (later := fact.successor) and not {line.ref, line.origin, line.question}.isdisjoint(
        {later.ref, later.origin, *later.sources} - {""}
    ):
        return False
    if later and line.text == later.text:
        return False
    return line.ref in fact.sources or any(fact.is_outdated_in(*line.paragraphs[at]) for at in places)


def _note(fact: Taken) -> str:
    text = fact.successor.text if fact.successor else "this no longer holds"
    return " ".join(text[:LONGEST_NOTE].split()) + "…" * (len(text) > LONGEST_NOTE)
