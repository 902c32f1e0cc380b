"""Memory follows the screen. What rests on a message is set aside when that leaves it, and comes back with it."""

from collections.abc import Iterable, Sequence

from django.db.models import Q

from kairo_core.db.batches import batched
from kairo_core.models import Persona
from memory.capture import from_origins, set_replaced
from memory.models import Actor, Change, Kind, Memory, Source, Step
from memory.provenance import resolve
from memory.records import retellings, steps
from memory.records.actions import keep_the_latest
from memory.records.writer import Writer, writing

MOST_PER_TURN = 32


def origins_under(answer: str) -> list[str]:
    """Those that what an answer writes can have."""
    return [f"{answer}#{place}" for place in range(MOST_PER_TURN)]


def follow(
    persona: Persona, questions: Sequence[str], answers: Sequence[str], *, aside: bool, for_good: bool = False
) -> None:
    """Takes messages by reference, oldest first. What an answer forgot stays forgotten if it goes `for_good`."""
    with writing(persona, Actor.SYSTEM) as writer:
        set_replaced(persona, [*questions, *answers], aside)
        for memory in _drawn_from(persona, questions):
            if sources := resolve(persona, memory.derived_from).values():
                _set_aside(writer, memory, all(source.replaced for source in sources))
        for answer in reversed(answers) if aside else answers:
            _follow_answer(writer, answer, aside, for_good)
        if for_good:
            for some in batched(answers):
                Step.objects.filter(persona=persona, answer__in=some).delete()


def _drawn_from(persona: Persona, messages: Iterable[str]) -> Iterable[Memory]:
    """A note or an episode from consolidation is dated by one of its messages."""
    for some in batched(messages):
        read = from_origins(persona, some).filter(processed_at__isnull=False)
        if times := list(read.values_list("said_at", flat=True)):
            yield from Memory.objects.filter(
                Q(said_at__in=times) | Q(confirmed_at__in=times),
                persona=persona,
                kind__in=(Kind.NOTE, Kind.EPISODE),
                source_type=Source.CONSOLIDATION,
                created_by=Actor.SYSTEM,
            ).order_by("pk")


def _follow_answer(writer: Writer, answer: str, aside: bool, for_good: bool) -> None:
    for memory in from_origins(writer.persona, origins_under(answer)).order_by("-pk" if aside else "pk"):
        _set_aside(writer, memory, aside and not _is_said_elsewhere(memory))
    for memory, step in steps.replay(writer, answer, undo=aside, for_good=for_good):
        if step.before is None:
            with writing(memory.persona, Actor.SYSTEM) as its_own:
                _set_aside(its_own, memory, aside)
        elif "derived_from" in step.after and (author := _author_of(memory)) and author.replaced:
            _set_aside(writer, memory, not _is_said_elsewhere(memory))
        else:
            keep_the_latest(writer, memory)


def _author_of(memory: Memory) -> Memory | None:
    answer, is_written, _ = memory.origin.partition("#")
    return from_origins(memory.persona, [answer]).first() if is_written else None


def _is_said_elsewhere(memory: Memory) -> bool:
    """Whether a chat that is on screen has said it again."""
    author, sources = _author_of(memory), resolve(memory.persona, memory.derived_from).values()
    return author is not None and any(
        source.thread not in (None, author.thread) and not source.replaced for source in sources
    )


def _set_aside(writer: Writer, memory: Memory, aside: bool) -> None:
    if (memory := writer.fresh(memory)).replaced == aside:
        return
    memory.replaced = aside
    writer.save(memory, None)
    restored = _let_earlier_stand(writer, memory, aside) if memory.superseded_at is None else []
    if aside:
        retellings.withdraw(writer, [memory], retellings.words_of([memory]))
    else:
        restored = retellings.restore(writer, [memory])
    for back in (memory, *restored):
        keep_the_latest(writer, writer.fresh(back))


def _let_earlier_stand(writer: Writer, memory: Memory, stand: bool) -> list[Memory]:
    """What it superseded, and through any of those that is set aside itself, what that did."""
    changed = list(memory.supersedes.all())
    for earlier in list(changed):
        earlier.superseded_at = None if stand else writer.now
        writer.save(earlier, Change.Action.RESTORED if stand else Change.Action.SUPERSEDED)
        if earlier.replaced:
            changed += _let_earlier_stand(writer, earlier, stand)
    return changed
