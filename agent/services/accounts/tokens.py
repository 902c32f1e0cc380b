"""Issuing, finding and revoking API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet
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
    user: User, name: str = "", *, persona: Persona | None = None, write: bool = True, entity: str = ""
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
    )
    return secret


def find_token(secret: str) -> Token | None:
    """The live token of an active user, with that user, in one query."""
    return next(iter(_live(_digest(secret))), None)


@prepared
def _live(digest: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=digest, revoked_at=None, user__is_active=True).select_related("user")


def revoke_tokens(tokens: QuerySet[Token]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
