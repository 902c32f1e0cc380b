"""Issuing, finding and revoking API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from agent.models.accounts import Token
from kairo_core.db.statements import prepared
from kairo_core.errors import Refused
from kairo_core.limits import within
from kairo_core.models import Persona

MARK = "kairo_"
VISIBLE_CHARS = len(MARK) + 8
LABEL_CHARS = 100


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(
    user: User,
    name: str = "",
    *,
    persona: Persona | None = None,
    write: bool = True,
    entity: str = "",
    issued_by: int | None = None,
) -> str:
    """Returns the secret, which cannot be read again."""
    if persona and persona.owner_id != user.pk:
        raise Refused(f"The persona {persona.slug!r} does not belong to {user}.")
    secret = MARK + secrets.token_hex(32)
    Token.objects.create(
        user=user,
        name=within(name, LABEL_CHARS, "A token's label"),
        prefix=secret[:VISIBLE_CHARS],
        digest=_digest(secret),
        persona=persona,
        write=write,
        entity=within(entity, LABEL_CHARS, "An entity's name"),
        issued_by_id=issued_by,
    )
    return secret


def find_token(secret: str) -> Token | None:
    """The live token of an active user, with that user, in one query."""
    return next(iter(_live(_digest(secret))), None)


@prepared
def _live(digest: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=digest, revoked_at=None, user__is_active=True).select_related("user")


@transaction.atomic
def revoke_tokens(tokens: QuerySet[Token], *, asked_by: int | None = None) -> int:
    """With those that they issued to the same user, or a stolen token would live on in another.

    The token that asks is not taken along, so a program can change its token for a new one.
    """
    revoked, keys = 0, list(tokens.filter(revoked_at=None).values_list("pk", flat=True))
    while keys:
        revoked += Token.objects.filter(pk__in=keys, revoked_at=None).update(revoked_at=timezone.now())
        issued = Token.objects.filter(issued_by__in=keys, user=F("issued_by__user"), revoked_at=None)
        keys = [key for key in issued.values_list("pk", flat=True) if key != asked_by]
    return revoked
