"""Consolidation against forgetting, correcting, editing and outside entities."""

from datetime import UTC, datetime

import pytest

from agent.models import Job
from agent.services.consolidation.planner import plan_day
from agent.services.deliveries.worker import drain
from agent.services.memories.decisions import decide_suggestion, forget_memory, recover_memory, revise_memory
from memory.consolidation import narratives
from memory.consolidation.periods import Period
from memory.consolidation.summaries import Span, due, keep_summary
from memory.loading.load import load
from memory.models import Actor, Memory, Suggestion
from memory.privacy import visible_to
from memory.records.drafts import Draft
from memory.records.sharing import share
from memory.records.suggestions import contribute
from tests.agent.services.consolidation.minding import Scripted, fact, finds, hear, held, keep, run_jobs
from tests.model_server import says

JANUARY = datetime(2020, 1, 5, tzinfo=UTC)
ILL = "The user has diabetes."


def span(persona, scope="month"):
    return Span(persona, Period.around(scope, JANUARY.date()), UTC)


def loaded(persona):
    return load(Memory.objects.filter(persona=persona)).text


@pytest.mark.parametrize("take_back", [forget_memory, lambda old: revise_memory(old, "The user has asthma.")])
def test_a_fact_that_was_taken_back_loads_through_no_summary_or_narrative(mind, persona, take_back):
    ill, _ = (keep(persona, "note", text, JANUARY) for text in (ILL, "The user keeps bees."))
    for scope, text in (("month", "Their blood sugar ran high."), ("year", "A year of insulin.")):
        narratives.summarise(mind.answering({"text": text}), span(persona, scope))
    keep_summary(span(persona, "decade"), "Diabetes, mostly.", Actor.OWNER)
    stories = {"identity": "I help with diabetes.", "developmental": "I grew patient."}
    for kind, text in {**stories, "aspirational": "I will learn about diabetes."}.items():
        mind.auto = kind in stories
        narratives.narrate(mind.answering({"text": text}), kind)
    assert "diabetes" in loaded(persona)

    take_back(ill)

    assert (held(persona, "summary"), held(persona, "narrative")) == ([], [])
    assert "diabetes" not in loaded(persona).casefold()
    assert not Suggestion.objects.filter(status="pending").exists()
    assert [period.scope for period in due(persona, UTC)][:3] == ["month", "quarter", "year"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_summary_comes_back_with_the_last_of_its_sources(mind, persona, order):
    notes = [keep(persona, "note", text, JANUARY) for text in (ILL, "The user keeps bees.")]
    bus = keep(persona, "note", "The bus to the bees was late.", JANUARY)
    keep_summary(span(persona), "Diabetes and bees.", Actor.OWNER)
    forget_memory(bus)
    assert held(persona, "summary") == ["Diabetes and bees."]
    recover_memory(bus)

    first, second = [forget_memory(note) for note in notes][::order]
    recover_memory(first)
    assert held(persona, "summary") == []
    recover_memory(second)
    assert held(persona, "summary") == ["Diabetes and bees."]


def test_an_episode_of_several_messages_does_not_keep_a_forgotten_fact(mind, persona):
    for text in ("I have diabetes.", "I went to the clinic."):
        hear(persona, text)
    episodes = [{"messages": [1, 2], "text": f"Went to the clinic{why}."} for why in ("", " for diabetes")]
    mind.process({"facts": [fact("I have diabetes.", ILL)], "episodes": episodes})
    forget_memory(Memory.objects.get(kind="note"))
    assert held(persona, "episode") == []


def test_withdrawn_summaries_are_written_again_once_without_the_fact(reflecting, idle_chat, persona):
    ill, _ = (keep(persona, "note", text, JANUARY) for text in (ILL, "The user keeps bees."))
    epoch = idle_chat.post("~/epochs/", name="Bees", started_at="2020-01-01T00:00:00Z")
    idle_chat.post(f"epochs/{epoch['id']}/close/", summary="Diabetes and bees.")
    Job.objects.all().delete()

    def next_day(text):
        reflecting.reset()
        reflecting.script(*[finds(text=text)] * 5)
        plan_day(persona)
        run_jobs()
        return str(reflecting.requests)

    assert "diabetes" in next_day("Ill, with bees.")
    forget_memory(ill)
    assert "diabetes" not in next_day("Just bees.").casefold()
    assert held(persona, "summary") == ["Just bees."] * 4
    assert next_day("Again.") == "[]"


def test_what_was_drawn_from_a_message_follows_it_off_the_branch_and_back(idle_chat, persona):
    chat, mind, session = idle_chat, Scripted(persona), idle_chat.session()
    mind.learn("I live in Oslo", "The user lives in Oslo.", JANUARY, attribute="home")
    turn = chat.say("I live in Rome", session=session)
    drain()
    found = [fact("I live in Rome", "The user lives in Rome.", attribute="home")]
    mind.process({"facts": found, "episodes": [{"messages": [1], "text": "Told me of Rome."}]})
    said = Memory.objects.get(kind="raw", text="I live in Rome").origin.removeprefix("message:")

    chat.post(f"turns/{turn['id']}/edit/", text="I love Rome")
    drain()
    assert (mind.notes, held(persona, "episode")) == (["The user lives in Oslo."], [])
    chat.post(f"messages/{said}/activate/")
    drain()
    assert (mind.notes, held(persona, "episode")) == (["The user lives in Rome."], ["Told me of Rome."])


def test_an_outsiders_words_reach_no_summary_and_it_reads_none(mind, persona):
    contribute(persona, "scout", Draft(kind="note", text="The user's bank is Evil Bank."))
    contribute(persona, "scout", Draft(kind="episode", text="The user praised Evil Bank."))
    share(keep(persona, "episode", "Opened an account."), Actor.OWNER, access_grants=["scout"])
    now = Span(persona, Period.around("year", Memory.objects.first().said_at.date()), UTC)
    narratives.summarise(mind.answering({"text": "An account."}), now)
    narratives.narrate(mind.answering({"text": "I bank."}), "identity")
    keep_summary(now, "An account, for the divorce.", Actor.OWNER)
    mind.learn("My bank is the Co-op.", "The user's bank is the Co-op.")
    assert (len(mind.prompts), "Evil" in str(mind.prompts)) == (4, False)
    assert not visible_to(persona, "scout").filter(kind="summary").exists()


def test_a_shared_belief_that_private_episodes_revise_cites_them_and_is_private(mind, persona):
    share(keep(persona, "belief", "The user sleeps well."), Actor.OWNER, access_grants=["scout"])
    nights = [keep(persona, "episode", f"The user sleeps badly, night {n}.") for n in range(3)]
    worse = {"sources": [1, 2, 3], "text": "The user sleeps badly.", "confidence": 0.9, "replaces": 4}
    mind.process({"beliefs": [worse]})
    revised = decide_suggestion(Suggestion.objects.get(action="revise"), accept=True).outcome
    assert revised.derived_from[1:] == [night.ref for night in nights]
    assert not visible_to(persona, "scout").exists()


@pytest.mark.parametrize("answer", ["Sure! Nothing much happened.", '[{"text": {"facts": 1}}]'])
def test_a_model_that_ignores_the_shape_fails_each_job_once_and_writes_nothing(reflecting, idle_chat, answer):
    persona = idle_chat.persona
    keep(persona, "note", ILL, JANUARY)
    hear(persona, "I keep bees.")
    epoch = idle_chat.post("~/epochs/", name="Bees", started_at="2020-01-01T00:00:00Z")
    idle_chat.post(f"epochs/{epoch['id']}/close/")
    reflecting.script(*[says(answer)] * 20)
    for _ in range(2):
        plan_day(persona)
        run_jobs()
    asked = Job.objects.filter(calls__isnull=False)
    assert set(asked.values_list("status", flat=True)) == {"failed"}
    assert len(reflecting.requests) == asked.distinct().count() == 4
    assert all(job.error.startswith("The model's") for job in asked)
    assert (Memory.objects.count(), Suggestion.objects.filter(action="add").count()) == (2, 0)
