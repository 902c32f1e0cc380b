"""What recurs in memory, found by counting. These are offered for reflection, and conclude nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice

from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.text.words import content_words, terms
from memory.consolidation import support
from memory.models import Kind, Memory
from memory.provenance import refs_of, resolve
from memory.trust import GENERAL, domain_of

# What a belief needs before it is offered as a value.
VALUE_AGE = timedelta(days=90)
VALUE_REINFORCEMENTS = 3
VALUE_DOMAINS = 2
# What a theme needs before it is offered as a drive.
DRIVE_EPISODES = 5
DRIVE_DAYS = 3
# The share of a belief's words that an episode must have to bear on it.
BEARING = 0.5


@dataclass(frozen=True, slots=True)
class Group:
    label: str
    memories: Sequence[Memory]


def themes(texts: Iterable[str], most: int) -> list[str]:
    """The words that the most texts have, if more than one has them."""
    counts: Counter[str] = Counter()
    spelled: dict[str, str] = {}
    for text in texts:
        words = {stem: word for word in content_words(text) for stem in terms(word)[:1] if _is_telling(stem)}
        counts.update(list(words))
        spelled |= words
    return [spelled[stem] for stem, count in counts.most_common(most) if count > 1]


def across_domains(episodes: Sequence[Memory], most: int) -> list[Group]:
    """Words of lessons that were learned in more than one domain."""
    lessons = {episode: " ".join(episode.details["lessons"]) for episode in episodes}
    groups: list[Group] = []
    for theme in themes(lessons.values(), 4 * most):
        having = [episode for episode, text in lessons.items() if support.support(theme, text)]
        domains = sorted({episode.details["domain"] for episode in having})
        if len(domains) > 1 and all(group.memories != having for group in groups):
            groups.append(Group(f"“{theme}” in {', '.join(domains)}", having))
    return groups[:most]


def bearing_on(beliefs: Iterable[Memory], episodes: Sequence[Memory]) -> Iterator[tuple[bool, Group]]:
    """Each belief with the uncited episodes that use its words, and whether those seem to agree with it."""
    for belief in beliefs:
        sides: defaultdict[bool, list[Memory]] = defaultdict(list)
        for episode in episodes:
            parts = [episode.text, episode.details["outcome"], *episode.details["lessons"]]
            closest = max(parts, key=lambda part: support.support(belief.text, part))
            if support.support(belief.text, closest) >= BEARING and episode.ref not in refs_of(belief):
                sides[support.agree(belief.text, closest)].append(episode)
        yield from ((agrees, Group("", [belief, *found])) for agrees, found in sides.items())


def lasting_beliefs(memories: QuerySet[Memory], most: int) -> list[Memory]:
    """Beliefs that could become values: old, reinforced, and seen in several domains."""
    reinforced = memories.filter(
        kind=Kind.BELIEF,
        said_at__lte=timezone.now() - VALUE_AGE,
        details__reinforcements__gte=VALUE_REINFORCEMENTS,
    )
    beliefs = reinforced.select_related("persona").order_by("-confidence", "pk")
    return list(islice((belief for belief in beliefs if len(_domains(belief)) >= VALUE_DOMAINS), most))


def emerging_drives(episodes: Iterable[Memory], drives: Iterable[Memory], most: int) -> list[Group]:
    """Domains and tags that keep coming back, and that no drive names."""
    named = " ".join(f"{drive.details['name']} {drive.full_text}" for drive in drives)
    by_theme: defaultdict[str, list[Memory]] = defaultdict(list)
    for episode in episodes:
        for theme in dict.fromkeys(map(str.casefold, (episode.details["domain"], *episode.details["tags"]))):
            by_theme[theme].append(episode)
    recurring = [
        Group(theme, found)
        for theme, found in by_theme.items()
        if theme not in (GENERAL, "")
        and len(found) >= DRIVE_EPISODES
        and len({episode.said_at.date() for episode in found}) >= DRIVE_DAYS
        and support.support(theme, named) < 1
    ]
    return sorted(recurring, key=lambda group: -len(group.memories))[:most]


def _domains(belief: Memory) -> set[str]:
    sources = resolve(belief.persona, refs_of(belief)).values()
    return {domain_of(memory) for memory in (belief, *sources)} - {GENERAL}


def _is_telling(stem: str) -> bool:
    return len(stem) > 1 and stem not in support.UNSAID and not stem[0].isdigit()
