from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from kairo_core.access import Grant
from kairo_core.dates.zones import DEFAULT_ZONE
from kairo_core.models import Addressed, Persona

_known_zones = cache(available_timezones)


def validate_time_zone(name: str) -> None:
    if name not in _known_zones():
        raise ValidationError("Give a time zone by its IANA name, such as Europe/Lisbon.")


class Account(models.Model):
    """A user's preferences. A user with no row has the defaults."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="account"
    )
    time_zone = models.CharField(max_length=64, default=DEFAULT_ZONE)

    def __str__(self) -> str:
        return str(self.user)

    def clean(self) -> None:
        validate_time_zone(self.time_zone)


class Token(Addressed):
    """An API token. The secret is shown once, and only its digest is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True, help_text="What the token is for.")
    prefix = models.CharField(max_length=16, editable=False, help_text="How the secret begins.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    persona = models.ForeignKey(
        Persona, models.CASCADE, null=True, blank=True, related_name="+", help_text="The only one it reaches."
    )
    write = models.BooleanField(default=True)
    entity = models.CharField(max_length=100, blank=True, help_text="The outside party that holds it.")
    issued_by = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        help_text="The token that made it.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @property
    def grant(self) -> Grant:
        return Grant(persona_id=self.persona_id, write=self.write, entity=self.entity, token_id=self.pk)
