from django.contrib import admin
from django.test import RequestFactory

from agent.maintenance.ownership import owned_models
from agent.models import Job
from kairo_core.console.columns import list_url
from tests.agent.interfaces.api.world import World
from tests.agent.interfaces.console.history import staff

# These record no decision in the owner's name.
THE_OPERATORS = {"delivery.replay", "pendingerasure.resume", "token.revoke"}
ANSWERS = {
    "confirmed": "",
    "decided": "",
    "text": "Mine",
    "score": 0.1,
    "summary": "Mine",
    "access_grants": "*",
}


def rows_of(persona):
    return {
        model: list(model._base_manager.filter(persona=persona).order_by("pk").values())
        for model in owned_models()
    }


def test_no_action_of_a_superusers_changes_anothers_persona(idle_chat, client):
    persona = World(idle_chat).persona
    Job.objects.create(persona=persona, kind="process", key="failed", status="failed")
    request = RequestFactory().get("/")
    request.user = chief = staff(superuser=True)
    client.force_login(chief)
    before, tried = rows_of(persona), set()
    for model, page in admin.site._registry.items():
        if not hasattr(model, "persona"):
            continue
        keys = list(model._default_manager.filter(persona=persona).values_list("pk", flat=True))
        named = {f"{model._meta.model_name}.{action}": action for action in page.get_actions(request)}
        for name in named.keys() - THE_OPERATORS if keys else ():
            for chosen in (keys, keys[-1:]):
                asked = {"action": named[name], "_selected_action": chosen, "to": chief.personas.get().pk}
                assert client.post(list_url(model), asked | ANSWERS).status_code < 400
                assert rows_of(persona) == before, name
            tried.add(name)
    assert tried >= {"directionversion.abandon", "job.cancel", "epoch.close", "message.erase_messages"}


def test_no_form_offers_a_superuser_anothers_persona(user, client):
    client.force_login(chief := staff(superuser=True))
    offering = {}
    for model, page in admin.site._registry.items():
        for action in getattr(page, "actions_list", ()):
            form = client.get(f"{list_url(model)}{action}/").context["form"]
            if "persona" in form.fields:
                offering[action] = {persona.owner for persona in form.fields["persona"].queryset}
    assert offering.pop("run") == {user, chief}  # The doctor only reads.
    assert ("propose" in offering, set().union(*offering.values())) == (True, {chief})
