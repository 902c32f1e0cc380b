"""Changes that wait for the persona or the owner to decide."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q
from django.utils import timezone

from kairo_core.errors import Conflict
from kairo_core.models import Persona
from memory import trust
from memory.enclosures import cited_by, enclosure_for, within
from memory.models import Actor, Kind, Memory, Source, Suggestion
from memory.privacy import PRIVATE_DETAILS
from memory.records import actions, forgetting
from memory.records.derived import fingerprint
from memory.records.drafts import Draft
from memory.records.likeness import same_subject
from memory.records.wording import same_words
from memory.records.writer import writing

Action, Status = Suggestion.Action, Suggestion.Status

# What an outside entity may add without anyone's decision. The rest says who the persona is.
OPEN_TO_OUTSIDERS = frozenset(
    {Kind.NOTE, Kind.EPISODE, Kind.CHECKPOINT, Kind.PLAYBOOK, Kind.ENTITY_MODEL, Kind.RAW}
)
# Its memory or its answer went before anyone had decided, so the question may be put again.
LAPSED = Q(status=Status.DISMISSED, decided_by=Actor.SYSTEM) & (Q(target__isnull=False) | Q(decided_at=None))


def suggest(
    persona: Persona,
    draft: Draft | None,
    *,
    action: Suggestion.Action = Action.ADD,
    target: Memory | None = None,
    source_entity: str = "",
    advice: str = "",
) -> Suggestion:
    """One that was made before is not made again, so what was dismissed stays dismissed."""
    with writing(persona, Actor.SYSTEM) as writer:
        if draft:
            # Accepting it next year must not make it newer than what was said meanwhile.
            draft = draft.model_copy(update={"said_at": draft.as_memory(writer.by, writer.now).said_at})
        key = fingerprint(action, target.ref if target else "", source_entity, *_words_of(draft, target))
        stored = draft.model_dump(mode="json", exclude_defaults=True) if draft else {}
        enclosure = enclosure_for(persona, cited_by(stored, target))
        candidates = Suggestion.objects.filter(
            ~LAPSED, persona=persona, fingerprint=key, source_entity=source_entity, enclosure=enclosure
        )
        known = next((old for old in candidates.order_by("pk") if _asks_for(old, stored)), None)
        return known or Suggestion.objects.create(
            persona=persona,
            action=action,
            target=target,
            draft=stored,
            fingerprint=key,
            enclosure=enclosure,
            source_entity=source_entity,
            advice=advice,
        )


def decide(suggestion: Suggestion, by: Actor, *, accept: bool) -> Suggestion:
    """Carries it out, or dismisses it. The decision is also evidence on the trust in its source."""
    with writing(suggestion.persona, by):
        try:
            suggestion = Suggestion.objects.get(pk=suggestion.pk)
        except Suggestion.DoesNotExist:
            raise Conflict("This suggestion has been erased.") from None
        status = Status.ACCEPTED if accept else Status.DISMISSED
        if suggestion.status == status:
            return suggestion
        if suggestion.status == Status.ACCEPTED:
            raise Conflict("This suggestion was accepted already. Forget or revise its memory instead.")
        with within(suggestion.enclosure):
            suggestion.outcome = _carry_out(suggestion, by) if accept else None
        suggestion.status, suggestion.decided_by, suggestion.decided_at = status, by, timezone.now()
        suggestion.save()
        if source := suggestion.source_entity:
            trust.weigh(
                suggestion.persona,
                source,
                trust.GENERAL,
                by,
                reliable=accept,
                ref=f"suggestion:{suggestion.uid}",
            )
        return suggestion


def contribute(persona: Persona, entity: str, draft: Draft) -> Memory | Suggestion:
    """An outside entity's write. It carries the entity's name and trust, and displaces only the entity's own."""
    score = trust.score_of(persona, entity, str(draft.details.get("domain", trust.GENERAL)))
    signed = Draft(
        kind=draft.kind,
        text=draft.text,
        details=draft.details,
        confidence=min(draft.confidence, score),
        protected=False,
        source_type=Source.TOLD,
        source_entity=entity,
        subject_ids=draft.subject_ids,
        access_grants=[entity],
    )
    if draft.kind in OPEN_TO_OUTSIDERS:
        return actions.record(persona, signed, Actor.OUTSIDE).memory
    memory = signed.as_memory(Actor.OUTSIDE, timezone.now())
    advice = trust.advice_on(persona, memory, contradicts=bool(memory.slot))
    return suggest(persona, signed, source_entity=entity, advice=advice)


def request_forgetting(memory: Memory, entity: str) -> Suggestion:
    advice = trust.advice(memory.persona, entity, trust.Act.DELETE, trust.domain_of(memory))
    return suggest(
        memory.persona, None, action=Action.FORGET, target=memory, source_entity=entity, advice=advice
    )


def request_revision(
    memory: Memory, entity: str, text: str | None = None, details: Mapping[str, Any] | None = None
) -> Suggestion:
    shown = {name: value for name, value in memory.details.items() if name not in PRIVATE_DETAILS}
    draft = Draft(kind=Kind(memory.kind), text=text or memory.text, details={**shown, **(details or {})})
    advice = trust.advice(
        memory.persona, entity, trust.act_of(memory, contradicts=True), trust.domain_of(memory)
    )
    return suggest(
        memory.persona, draft, action=Action.REVISE, target=memory, source_entity=entity, advice=advice
    )


def _words_of(draft: Draft | None, target: Memory | None) -> tuple[str, ...]:
    if draft is None:
        return ()
    return draft.kind, draft.text, str(draft.details if target else draft.details.get("entity", ""))


def _asks_for(old: Suggestion, draft: Mapping[str, Any]) -> bool:
    text, before, details = draft.get("text", ""), old.draft.get("details", {}), draft.get("details", {})
    alike = before == details if old.target_id else same_subject(before, details, text)
    return alike and same_words(old.draft.get("text", ""), text)


def _carry_out(suggestion: Suggestion, by: Actor) -> Memory:
    if suggestion.target is None:
        draft = Draft.model_validate({**suggestion.draft, "advice": suggestion.advice})
        return actions.record(suggestion.persona, draft, by).memory
    if suggestion.action == Action.FORGET:
        return forgetting.forget(suggestion.target, by)
    return actions.revise(
        suggestion.target,
        by,
        suggestion.draft["text"],
        suggestion.draft.get("details"),
        evidence=suggestion.draft.get("derived_from", ()),
        told_by=suggestion.source_entity,
        advice=suggestion.advice,
    )
