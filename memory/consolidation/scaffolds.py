"""Scaffolds: the structure for a reflection, built with no model. Building one writes nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import QuerySet

from kairo_core.models import Persona
from memory.consolidation import patterns
from memory.consolidation.backlog import set_aside, unprocessed
from memory.consolidation.patterns import Group
from memory.consolidation.shifts import belief_shift
from memory.models import Kind, Memory, Suggestion, current
from memory.sight import WHOLE, Sight

SHOWN = 10
GROUPS = 5
# How many of the latest episodes and beliefs are searched for patterns.
SEARCHED = 60
DRIVES_SEARCHED = 1000
HIGH_AROUSAL = 0.7

# What each section holds, and the question that it puts.
SECTIONS = {
    "episodes": ("Episodes", "What do these have in common?"),
    "beliefs": ("Beliefs", ""),
    "pattern": ("A lesson in several domains", "Is there one belief behind a lesson that recurs?"),
    "reinforcement": ("Episodes that may bear a belief out", "Which beliefs have earned more confidence?"),
    "contradiction": ("Episodes that may speak against a belief", "Does a belief need revising?"),
    "high_arousal": ("Intense episodes", "Why did the intense ones matter so much?"),
    "lasting_beliefs": ("Beliefs that could become values", "Do you hold any of these for its own sake?"),
    "emerging_drive": ("A theme that no drive names", "Does a theme draw you, or does it only come up?"),
    "shifted_beliefs": ("Beliefs that were given up", "Has a new epoch begun?"),
    "summaries": ("Summaries", ""),
    "records": ("Other records", ""),
    "values": ("Values", ""),
    "narratives": ("Your narratives so far", "What in your story no longer fits?"),
    "fading": ("Faint memories", "Which of the faint ones can go?"),
}


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    label: str
    memories: Sequence[Memory]

    @property
    def heading(self) -> str:
        return SECTIONS[self.name][0] + (f": {self.label}" if self.label else "")


@dataclass(frozen=True, slots=True)
class Scaffold:
    title: str
    sections: Sequence[Section]
    figures: Mapping[str, float] = field(default_factory=dict)
    themes: Sequence[str] = ()

    @property
    def questions(self) -> list[str]:
        return list(dict.fromkeys(asked for section in self.sections if (asked := SECTIONS[section.name][1])))

    @property
    def overview(self) -> list[str]:
        figures = ", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in self.figures.items())
        themes = f"Themes: {', '.join(self.themes)}" if self.themes else ""
        return [line for line in (self.title, figures, themes) if line]


def section(name: str, memories: Iterable[Memory]) -> list[Section]:
    found = list(memories)
    return [Section(name, "", found)] if found else []


def sections(name: str, groups: Iterable[Group]) -> list[Section]:
    return [Section(name, group.label, group.memories[:SHOWN]) for group in groups][:GROUPS]


def standing(persona: Persona, sight: Sight = WHOLE) -> QuerySet[Memory]:
    return Memory.objects.filter(current(), sight.condition, persona=persona).order_by("-said_at", "-pk")


def emerging_drives(persona: Persona, among: QuerySet[Memory]) -> list[Section]:
    episodes = among.filter(kind=Kind.EPISODE).order_by("-said_at")[:DRIVES_SEARCHED]
    drives = standing(persona).filter(kind=Kind.DRIVE)
    return sections("emerging_drive", patterns.emerging_drives(episodes, drives, GROUPS))


def promote(persona: Persona, sight: Sight = WHOLE) -> Scaffold:
    own = standing(persona, sight)
    episodes, beliefs = (list(own.filter(kind=kind)[:SEARCHED]) for kind in (Kind.EPISODE, Kind.BELIEF))
    bearing, shift = list(patterns.bearing_on(beliefs, episodes)), belief_shift(persona)
    intense = [episode for episode in episodes if episode.details["arousal"] >= HIGH_AROUSAL]
    found = [
        *section("episodes", episodes[:SHOWN]),
        *section("beliefs", beliefs[:SHOWN]),
        *sections("pattern", patterns.across_domains(episodes, GROUPS)),
        *sections("reinforcement", (group for agrees, group in bearing if agrees)),
        *sections("contradiction", (group for agrees, group in bearing if not agrees)),
        *section("high_arousal", intense[:SHOWN]),
        *section("lasting_beliefs", patterns.lasting_beliefs(own, SHOWN)),
        *emerging_drives(persona, own),
        *section("shifted_beliefs", shift.given_up[:SHOWN] if shift.suggests_a_boundary else ()),
    ]
    figures = {
        "unprocessed": unprocessed().filter(persona=persona).count(),
        "unprocessed_imported": unprocessed(imported=True).filter(persona=persona).count(),
        "set_aside": set_aside(persona).count(),
        "suggestions": Suggestion.objects.filter(persona=persona, status=Suggestion.Status.PENDING).count(),
    }
    return Scaffold(
        "Reflection", found, figures, patterns.themes((episode.text for episode in episodes), SHOWN)
    )


def narrative_scaffold(persona: Persona, own: QuerySet[Memory] | None = None) -> Scaffold:
    own = (standing(persona) if own is None else own).order_by("-said_at", "-pk")
    found = [
        *section("narratives", own.filter(kind=Kind.NARRATIVE)),
        *section("summaries", own.filter(kind=Kind.SUMMARY)[:GROUPS]),
        *section("values", own.filter(kind=Kind.VALUE)[:SHOWN]),
        *section("beliefs", own.filter(kind=Kind.BELIEF, details__scope="self")[:SHOWN]),
        *section("records", own.filter(kind__in=(Kind.DRIVE, Kind.GOAL))[:SHOWN]),
        *section("episodes", own.filter(kind=Kind.EPISODE)[:SHOWN]),
    ]
    return Scaffold("Self-narrative", found)
