from enum import StrEnum, auto

from django.db import models
from django.utils import timezone

from kairo_core.models import Addressed, Persona, PersonaRow, choices


class Channel(StrEnum):
    TURNS = auto()
    GOALS = auto()
    UNCERTAINTIES = auto()
    DIRECTIONS = auto()
    AROUSAL = auto()
    BACKLOG = auto()


class Clock(models.Model):
    """The installation's one microcycle."""

    ticked_at = models.DateTimeField(null=True, blank=True)
    lease_until = models.DateTimeField(default=timezone.now, help_text="A tick is at work until then.")

    class Meta:
        verbose_name = "microcycle clock"

    def __str__(self) -> str:
        return "the microcycle"


class Integrator(models.Model):
    """A persona's activations, as its last step left them."""

    persona = models.OneToOneField(Persona, models.CASCADE, primary_key=True, related_name="integrator")
    activations = models.JSONField(default=dict, blank=True)
    stepped_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, blank=True, help_text="When one will reach its threshold.")
    seen_revision = models.PositiveBigIntegerField(default=0, help_text="The committed frame that it read.")
    seen_version = models.PositiveBigIntegerField(default=0, help_text="The version of memory that it read.")

    def __str__(self) -> str:
        return f"activations of {self.persona}"


class BackgroundFrame(Addressed, PersonaRow):
    """An activation that crossed its threshold. It holds numbers only, and is not a StateFrame."""

    at = models.DateTimeField(default=timezone.now)
    cause = models.CharField(max_length=20, choices=choices(Channel))
    levels = models.JSONField(help_text="Each activation at that moment.")
    inputs = models.JSONField(help_text="How many things fed each.")
    revision = models.PositiveBigIntegerField(help_text="The committed StateFrame that it read.")
    event = models.PositiveBigIntegerField(help_text="The place of its event in the chain.")
    job = models.UUIDField(null=True, blank=True, help_text="The internal work that it queued.")

    def __str__(self) -> str:
        return f"background frame on {self.cause}"
