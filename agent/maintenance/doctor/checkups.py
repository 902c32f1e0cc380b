"""Examines a persona, from each store's own part."""

import logging
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import Exists, OuterRef
from django.utils import timezone

from agent.models import Message, PendingErasure
from agent.models.doctor import Checkup
from agent.services.deliveries.recovery import gaps
from agent.services.deliveries.worker import abandoned
from archive.health import transcript_findings
from kairo_core.findings import Finding, finding
from kairo_core.models import Persona
from kairo_core.process.workers import worker_is_stopping
from memory.health.checkup import examine

logger = logging.getLogger(__name__)

WEEK = timedelta(weeks=1)
MOST_KEPT = 52
SLOW_ERASURE = timedelta(hours=1)


def check_up(persona: Persona) -> Checkup:
    """Unsaved."""
    memory = examine(persona, partial(_messages_among, persona))
    findings = (
        *memory.findings,
        *_outbox_findings(persona),
        _erasure_finding(persona),
        *transcript_findings(persona),
    )
    return Checkup(persona=persona, findings=list(map(asdict, findings)), coherence=asdict(memory.coherence))


def keep_checkup(persona: Persona) -> Checkup:
    checkup = check_up(persona)
    checkup.save()
    kept = Checkup.objects.filter(persona=persona).order_by("-pk")
    kept.filter(pk__in=list(kept.values_list("pk", flat=True)[MOST_KEPT:])).delete()
    return checkup


def keep_due_checkups() -> None:
    """Due by the last report's age, so a machine that slept for a month catches up with one."""
    now = timezone.now()
    recent = Checkup.objects.filter(persona=OuterRef("pk"), created_at__range=(now - WEEK, now))
    for persona in Persona.objects.filter(~Exists(recent)).order_by("pk"):
        if worker_is_stopping():
            return
        try:
            keep_checkup(persona)
        except Exception as error:
            # The boundary at which one persona's damage costs no other its report.
            logger.error("The checkup of persona %s failed: %s", persona.uid, type(error).__name__)


def _messages_among(persona: Persona, refs: Collection[str]) -> list[str]:
    uids = []
    for ref in refs:
        with suppress(ValueError):
            uids.append(UUID(ref.removeprefix("message:")))
    owners = Message.objects.filter(uid__in=uids).values_list("uid", "persona_id")
    return [f"message:{uid}" for uid, owner in owners if owner == persona.pk]


def _outbox_findings(persona: Persona) -> Iterator[Finding]:
    given_up = abandoned().filter(persona=persona).order_by("pk").values_list("uid", flat=True)
    yield finding(
        "abandoned_deliveries",
        "Outbox rows that were given up",
        "Each row has its error. Mend the cause, then replay them.",
        ([f"delivery:{uid}"] for uid in given_up.iterator()),
    )
    yield finding(
        "frame_history_gaps",
        "Committed frames that frame history lacks",
        "Replaying the outbox sends them again.",
        ([f"frame:{revision}"] for revision in gaps(persona)),
    )


def _erasure_finding(persona: Persona) -> Finding:
    late = PendingErasure.objects.filter(persona=persona, created_at__lt=timezone.now() - SLOW_ERASURE)
    return finding(
        "unfinished_erasures",
        "Erasures that have not ended after an hour",
        "Their words may still be stored. `kairo erase --resume` finishes them, or says why it cannot.",
        ([f"erasure:{uid}"] for uid in late.order_by("pk").values_list("uid", flat=True)),
    )
