"""Finds the messages that answer a topic. A message that only asked about it does not, nor does its reply."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from uuid import UUID

from agent.context.gate.questions import without_asking
from agent.context.gate.spelling import edits, slips
from agent.context.gate.topics import Topic, stem
from agent.models import Message
from agent.models.conversations import Role
from agent.services.memories.lines import line_of_entry
from archive import exchanges
from archive.exchanges import Exchange
from archive.literal import find, locate
from archive.models import AtomType, Entry
from archive.queries import Scope, newest
from kairo_core.dates.periods import NamedTime
from kairo_core.db.text_index import Ids
from kairo_core.models import Persona
from kairo_core.text.words import content_words, is_bigram, terms
from memory.currency import Currency, Verdict

MOST_MATCHES = 6
# Reading stops after this many more matches than are wanted, or this many entries or characters in all.
ENOUGH = 12
MOST_READ = 400
MOST_CHARS_READ = 2_000_000
# The share of a topic's words that one exchange must hold, and that may be missing from all of them.
TOGETHER = 0.6
TOGETHER_IF_SEVERAL = 0.3
MISSING = 0.25
# A shorter word with a slip in it is too likely to be another word.
SHORTEST_MENDED = 4
SHORTEST_EDITED = 8


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry
    # The question or reply that completes it.
    beside: Entry | None = None
    # The stems that it was found by.
    found: frozenset[str] = frozenset()
    # Where a literal match starts.
    place: int = 0
    # If it is an answer, what it answered.
    question: Entry | None = None


@dataclass(frozen=True, slots=True)
class Searcher:
    persona: Persona
    # The message being answered. It, and whatever followed it, are not the past.
    question: Message
    # What the archive has yet to be given.
    waiting: Sequence[Exchange]
    currency: Currency
    hidden_sessions: Container[UUID | None]
    most: int = MOST_MATCHES

    def matches(self, topic: Topic) -> list[Match]:
        """The best first."""
        scope = _during(topic.time)
        if not topic.words:
            return self._spread(topic, scope)
        found = self._on_topic(topic, scope)
        if not found and topic.time and topic.time.on_calendar:
            # "My trip in March" may have been spoken of in January.
            dated = [word for word in content_words(topic.time.words) if len(word) > 2]
            found = self._on_topic(replace(topic, words=(*topic.words, *dated)), Scope(), exactly=True)
        return found

    def containing(self, text: str, time: NamedTime | None) -> list[Match]:
        """The newest that hold a literal text."""
        scope, wanted = _during(time), text.casefold()
        archived = exchanges.exchanges(entry.pk for entry in find(self.persona, text, scope))
        found = (
            Match(exchange.entry, place=locate(exchange.entry.text.body, text), question=exchange.question)
            for exchange in self._readable(archived, scope)
            if wanted in _told(exchange).casefold()
        )
        return list(islice(found, self.most))

    def of_chat(self, start: str) -> list[Match]:
        """The messages of the chat whose id starts so, in order."""
        low, high = (UUID(start.ljust(32, digit)) for digit in "0f")
        entries = Entry.objects.filter(persona=self.persona, session__range=(low, high)).order_by(
            "session", "position"
        )
        read = exchanges.exchanges(entries.values_list("pk", flat=True)[: self.most + MOST_READ])
        shown = (
            Match(each.entry, question=each.question)
            for each in read
            if self._may_show(each.entry, each.question)
        )
        return list(islice(shown, self.most))

    def _on_topic(self, topic: Topic, scope: Scope, *, exactly: bool = False) -> list[Match]:
        lists = self._holders(topic.words)
        wanted = set(lists)
        welcome = exchanges.holders(self.persona, sorted(topic.hints - wanted))
        archived = exchanges.by_words(self.persona, list(lists.values()), welcome, scope)
        needed, may_miss = (len(wanted), 0) if exactly else _thresholds(wanted, topic.several)
        ranked: list[tuple[tuple[float, ...], Match]] = []
        for exchange in self._readable(archived, scope):
            own = _told_terms(exchange)
            if not own & wanted:
                continue
            beside = self._beside(exchange)
            both = own | set(terms(without_asking(beside.text.body))) if beside else own
            if len(both & wanted) >= needed:
                match = Match(
                    exchange.entry,
                    beside,
                    frozenset(both & (wanted | topic.hints)),
                    question=exchange.question,
                )
                ranked.append((_merit(exchange.entry, own, both, wanted, topic), match))
            if len(ranked) >= ENOUGH + self.most + len(self.waiting):
                break
        if len(wanted.difference(*(match.found for _, match in ranked))) > may_miss:
            return []
        return [match for _, match in sorted(ranked, key=lambda pair: pair[0], reverse=True)][: self.most]

    def _holders(self, words: Sequence[str]) -> dict[str, Ids]:
        """By stem. A word that may be mistyped is read as the commoner spelling that the archive has."""
        lists = {}
        unarchived = {term for exchange in self.waiting for term in _told_terms(exchange)}
        for word in words:
            spellings = [stem(word), *sorted({term for other in _respellings(word) for term in terms(other)})]
            held = dict(zip(spellings, exchanges.holders(self.persona, spellings), strict=True))
            others = [term for term in held if term != spellings[0] and len(held[term])]
            stands = (
                not others or spellings[0] in unarchived or self._was_told(spellings[0], held[spellings[0]])
            )
            best = spellings[0] if stands else max(others, key=lambda term: len(held[term]))
            lists[best] = held[best]
        return lists

    def _was_told(self, term: str, keys: Ids) -> bool:
        holding = exchanges.exchanges(keys[:MOST_READ].tolist())
        return any(term in _told_terms(exchange) for exchange in holding)

    def _spread(self, topic: Topic, scope: Scope) -> list[Match]:
        """With no topic: across the time that was named, or else the first or the latest words."""
        if topic.time and not topic.earliest:
            archived = exchanges.across(self.persona, scope)
        else:
            entries = newest(self.persona, scope)
            keys = (entries.reverse() if topic.earliest else entries).values_list("pk", flat=True)
            archived = exchanges.exchanges(keys[:MOST_READ])
        here = self.question.session.uid
        told = (
            exchange
            for exchange in self._readable(archived, scope, waiting_last=bool(topic.time) or topic.earliest)
            if exchange.entry.role != Role.ASSISTANT
            and not (topic.other_chat and exchange.entry.session == here)
            and _told_terms(exchange)
        )
        chosen = islice(told, 1 if topic.earliest else self.most)
        return [Match(exchange.entry, self._beside(exchange)) for exchange in chosen]

    def _readable(
        self, archived: Iterable[Exchange], scope: Scope, *, waiting_last: bool = False
    ) -> Iterator[Exchange]:
        waiting = [exchange for exchange in self.waiting if scope.holds(exchange.entry)]
        sources, read = (waiting, islice(archived, MOST_READ)), 0
        for exchange in chain(*(sources[::-1] if waiting_last else sources)):
            if read > MOST_CHARS_READ:
                return
            read += len(exchange.entry.text.body)
            if self._may_show(exchange.entry, exchange.question):
                yield exchange

    def verdict_on(self, entry: Entry, question: Entry | None) -> Verdict:
        return self.currency.judge(line_of_entry(entry, question))

    def _beside(self, exchange: Exchange) -> Entry | None:
        asked, other = exchange.question or exchange.entry, exchange.question or exchange.reply
        is_shown = other and self._may_show(other, None if other is asked else asked)
        return other if is_shown and without_asking(asked.text.body).strip() else None

    def _may_show(self, entry: Entry, question: Entry | None) -> bool:
        is_past = entry.session != self.question.session.uid or entry.position < self.question.seq
        on_screen = entry.atom_type is not AtomType.REPLACED and entry.session not in self.hidden_sessions
        return is_past and on_screen and self.verdict_on(entry, question).is_shown


def _during(time: NamedTime | None) -> Scope:
    return Scope(since=time.since, until=time.until) if time else Scope()


def _thresholds(wanted: set[str], several: bool) -> tuple[int, int]:
    """How many words one exchange needs, and how many may be found nowhere."""
    # Half of the pairs cut from an unspaced script straddle two words.
    count = len(wanted) - sum(map(is_bigram, wanted)) // 2
    needed = math.ceil(count * (TOGETHER_IF_SEVERAL if several else TOGETHER))
    return needed, len(wanted) - (needed if several else count - int(count * MISSING))


def _told(exchange: Exchange) -> str:
    """A question about the past tells nothing. Its answer only repeats something, or has no record of it."""
    body = exchange.entry.text.body
    if exchange.entry.role != Role.ASSISTANT:
        return without_asking(body)
    return "" if exchange.question and not without_asking(exchange.question.text.body).strip() else body


def _told_terms(exchange: Exchange) -> set[str]:
    """The words of a question about the past are only an echo in its reply."""
    asked = exchange.question.text.body if exchange.question else ""
    return set(terms(_told(exchange))) - (set(terms(asked)) - set(terms(without_asking(asked))))


def _merit(entry: Entry, own: set[str], both: set[str], wanted: set[str], topic: Topic) -> tuple[float, ...]:
    return (
        len(both & wanted),
        len(own & wanted) + (entry.role == Role.USER),
        -entry.at.timestamp() if topic.earliest else len(both & topic.hints),
        entry.at.timestamp(),
    )


def _respellings(word: str) -> set[str]:
    if not (word.isascii() and word.isalpha()) or len(word) < SHORTEST_MENDED:
        return set()
    return edits(word) if len(word) >= SHORTEST_EDITED else slips(word)
