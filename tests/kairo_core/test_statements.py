import pytest
from django.utils import timezone

from agent.models import Delivery, Session
from agent.sessions.actions import open_session
from kairo_core.db import statements
from kairo_core.db.statements import insert, prepared, update


def titled(persona, titles, before):
    sessions = Session.objects.filter(persona__uid=persona, title__in=titles, updated_at__lt=before)
    return sessions.select_related("persona").order_by("pk")


def test_a_prepared_query_gives_what_the_orm_does_for_any_arguments(persona, django_assert_num_queries):
    titles = ["a", "%s", "it's", "东京"]
    sessions = [open_session(persona, title=title) for title in titles]
    quick = prepared(titled)
    for wanted in (titles, titles[:1], titles[1:2], titles[2:], ["none"], []):
        for before in (timezone.now(), sessions[1].updated_at):
            assert quick(persona.uid, wanted, before) == list(titled(persona.uid, wanted, before))
    with django_assert_num_queries(1):
        (found,) = quick(persona.uid, ["a"], timezone.now())
        assert (found.persona.uid, found.updated_at) == (persona.uid, sessions[0].updated_at)
    with pytest.raises(TypeError, match="None"):
        quick(None, titles, timezone.now())


def test_inserted_rows_get_their_own_keys_across_batches(persona, monkeypatch):
    monkeypatch.setattr(statements, "MOST_PARAMETERS", 30)
    rows = insert([Delivery(persona=persona, destination="memory", payload={"n": n}) for n in range(7)])
    stored = Delivery.objects.in_bulk()
    assert [(stored[row.pk].uid, stored[row.pk].payload) for row in rows] == [
        (r.uid, r.payload) for r in rows
    ]


def test_an_update_changes_only_the_rows_that_match_every_condition(persona):
    one, other = open_session(persona, title="old"), open_session(persona, title="old")
    assert update(Session, {"pk": one.pk, "title": "another"}, title="new") == 0
    assert update(Session, {"uid": one.uid, "persona": persona}, title="new", leaf=None) == 1
    assert dict(Session.objects.values_list("pk", "title")) == {one.pk: "new", other.pk: "old"}
