from django.db import models

from kairo_core.models import Persona


class Completion(models.Model):
    """Marks a turn that came through the endpoint, so that a resent history can find it.

    It is looked up by the length of the message, since a hash would let someone confirm a guess at erased words.
    """

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+", db_index=False)
    turn = models.OneToOneField("agent.Turn", models.CASCADE, related_name="completion")
    characters = models.PositiveIntegerField(help_text="In the user's message.")
    earlier = models.PositiveIntegerField(help_text="How many exchanges the client sent before it.")

    class Meta:
        indexes = (models.Index(fields=("persona", "characters"), name="completion_by_length"),)

    def __str__(self) -> str:
        return f"completion {self.pk}"
