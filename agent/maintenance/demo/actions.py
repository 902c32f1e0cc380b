from django.contrib.auth.models import User
from django.utils import timezone

from agent.maintenance.demo import story
from agent.maintenance.demo.model import NAME as MODEL
from agent.maintenance.demo.stage import staged
from agent.maintenance.erasure.deletion import delete_persona
from agent.models import Message
from agent.models.personas import Reflection
from agent.services.personas import check_slug, create_persona, update_persona
from kairo_core.errors import Conflict
from kairo_core.models import Persona
from kairo_core.process.workers import wake
from memory.records.writer import EMBED

NAME, UNFINISHED = "Scripted demo", "Scripted demo (unfinished)"


def add_demo(user: User, slug: str) -> tuple[Persona, bool]:
    """Gives the demo, and whether it is new. One that a crash left unfinished is made again."""
    check_slug(slug)
    if found := Persona.objects.filter(owner=user, slug=slug).first():
        if found.name != UNFINISHED and Message.objects.filter(persona=found, model=MODEL).exists():
            return found, False
        if found.name != UNFINISHED:
            raise Conflict(f"{user} has a persona {slug!r} of their own. Choose another slug with --persona.")
        delete_persona(found)
    # A real model must not spend calls on consolidating a script.
    persona = create_persona(user, slug, UNFINISHED, reflection=Reflection.OFF)
    try:
        with staged(persona, story.SPAN) as stage:
            story.play(stage)
    except BaseException:
        delete_persona(persona)
        raise
    Persona.objects.filter(pk=persona.pk).update(created_at=timezone.now() - story.SPAN)
    wake(EMBED)
    return update_persona(persona, NAME), True
