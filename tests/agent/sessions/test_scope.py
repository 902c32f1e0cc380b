import json
from datetime import UTC

import pytest
from django.db.models import RestrictedError
from django.utils import timezone

import agent.services.memories.mcp_tools  # noqa: F401
from agent.maintenance.erasure.deletion import delete_persona
from agent.models import Workspace
from agent.services.tools import Caller, To
from agent.services.will.follow_ups import adopted_directions
from memory.backlog import work_off
from memory.consolidation.narratives import narrate, summarise
from memory.consolidation.periods import Period
from memory.consolidation.summaries import Span
from memory.models import Actor, Memory
from memory.privacy import visible_to
from memory.profile.entries import in_profile
from memory.records.sharing import share
from tests.agent.services.consolidation.minding import Scripted, fact, keep
from tests.agent.summarising import go_quiet, summaries, will_summarise
from tests.agent.truth import asked, believed, remembered, settle, told, words_of
from tests.model_server import calls, calls_many, says

# Each is kept in another way. They share a stem, so that one search finds any.
SAID, NOTED, BELIEVED, REQUESTED, MOVED, WRITTEN, SUGGESTED, EXTRACTED, LIVED, SUMMED, NEEDED = SECRETS = [
    f"Zorv{end}" for end in ("ald", "ek", "in", "ox", "ik", "um", "eth", "ane", "ily", "ost", "ul")
]
GENERAL = "My home city is Oslo"
LONG = "Take it slowly, and be kind to yourself about the counsellor. " * 6
QUESTIONS = (
    "What did I tell you about my counsellor?",
    "What is my home city?",
    "What is in your journal?",
    "What did we talk about today?",
)


@pytest.fixture
def chat(scratch_home, idle_chat, settings):
    settings.KAIRO_REFLECTION, settings.KAIRO_CONTEXT_TOKENS = True, 32768
    return idle_chat


def make_private(chat, name, private=True):
    (found,) = (each for each in chat.rows("~/workspaces/") if each["name"] == name)
    assert chat.patch(f"workspaces/{found['id']}/", private=private)["private"] is private


def confide(chat, session):
    def tell(text, *replies):
        told(chat, text, *replies, session=session)

    tell(f"My counsellor is called {SAID}.", says(LONG))
    remembered(chat, f"My counsellor prescribed {NOTED}", session=session)
    believed(chat, "fear", BELIEVED, f"I fear {BELIEVED}", session=session)
    remembered(chat, f"My home city is {MOVED}", session=session, attribute="home city")
    tell(f"Remember that my safe word is {REQUESTED}.")
    tell("Write it down.", calls("journal", write=f"The counsellor spoke of {WRITTEN}."), says("Done."))
    guess = {"kind": "belief", "text": f"The user avoids {SUGGESTED}."}
    tell("Any thoughts?", calls("tend_memory", action="keep", arguments=guess), says("Some."))
    tell(f"My counsellor lives in {EXTRACTED}. We walked to {LIVED} and {SUMMED}.")
    tell(f"I have a severe {NEEDED} allergy.")
    while work_off():
        pass
    assert in_profile(chat.persona).filter(text__contains=NEEDED)
    will_summarise(chat, f"Title: Counsellor\nSummary: The user walked with the counsellor to {SUMMED}.")
    go_quiet()
    assert SUMMED in summaries().get().text


def consolidate(chat):
    """Returns the model's prompts."""
    mind = Scripted(chat.persona)

    def found():
        lines = [line for line in mind.prompts[-1].splitlines() if "We walked" in line]
        if not lines:
            return {name: [] for name in mind.schemas[-1]["properties"]}
        number = int(lines[0][1 : lines[0].index("]")])
        return {
            "facts": [fact(f"My counsellor lives in {EXTRACTED}.", f"The counsellor lives in {EXTRACTED}.")],
            "episodes": [{"messages": [number], "text": f"The user walked to {LIVED}."}],
        }

    mind.process(found, found)
    return mind.prompts


def all_it_can_find(chat, confided_in, **where):
    """Every request of chats that ask in each way, and use each tool that reads."""
    before, today = len(chat.model.requests), timezone.now().date().isoformat()
    for question in QUESTIONS:
        asked(chat, question, session=chat.session(temporary=True, **where))
    kinds = ("note", "belief", "episode", "journal", "chat", "raw")
    looks = [
        ("search_archive", {"query": "counsellor"}),
        ("search_archive", {"query": "zor", "exact": True}),
        ("search_archive", {"chat": confided_in[:8]}),
        ("search_archive", {"when": "today"}),
        ("recall", {"query": "my counsellor"}),
        ("journal", {}),
        ("journal", {"query": "counsellor"}),
        *(("review_memory", {"at": "newest", "arguments": {"kind": kind}}) for kind in kinds),
        *(("review_memory", {"at": at}) for at in ("suggestions", "reflection", "narrative", "fading")),
        ("review_memory", {"at": "period", "arguments": {"scope": "month", "day": today}}),
        ("review_memory", {"at": "sources", "arguments": {"id": str(summaries().get().uid)}}),
    ]
    for start in range(0, len(looks), 4):
        session = chat.session(temporary=True, **where)
        asked(chat, "Look.", calls_many(*looks[start : start + 4]), says("Done."), session=session)
    return json.dumps(chat.model.requests[before:])


def what_clients_get(chat):
    tools = {
        "load": {},
        "frame": {},
        "recall": {"query": "my counsellor"},
        "search_archive": {"query": "zor"},
        "review_memory": {"at": "suggestions"},
    }
    return str([To.CLIENT.named(name).call(Caller(chat.persona), given) for name, given in tools.items()])


def what_reflection_reads(chat):
    mind, told_of = Scripted(chat.persona), {"text": "It went on."}
    keep(chat.persona, "episode", "We spoke of a walk with a counsellor.")
    month = Span(chat.persona, Period.around("month", timezone.now().date()), UTC)
    summarise(mind.answering(told_of), month)
    narrate(mind.answering(told_of), "identity")
    told(chat, "Should I see a counsellor about my home city?")
    return "\n".join([*mind.prompts, *consolidate(chat)])


def secrets_in(text):
    return [secret for secret in SECRETS if secret.casefold() in text.casefold()]


@pytest.mark.parametrize("how", ["from the start", "switched on", "moved in"])
def test_what_is_said_in_a_private_workspace_reaches_no_prompt_elsewhere(chat, how):
    remembered(chat, GENERAL, attribute="home city")
    chat.session(workspace="Therapy")
    session, old = chat.session(workspace="Work" if how == "moved in" else "Therapy"), chat.session()
    if how != "switched on":
        make_private(chat, "Therapy")
    confide(chat, session)
    prompts = consolidate(chat)
    told(chat, "Hello.", session=old)
    if how == "from the start":
        assert not any(secrets_in(prompt) for prompt in prompts if "Oslo" in prompt)
    elif how == "switched on":
        assert NOTED in words_of(chat.model.requests[-1])
        make_private(chat, "Therapy")
    else:
        chat.patch(f"sessions/{session}/", workspace="Therapy")

    assert not secrets_in(asked(chat, "Hello again.", session=old))
    for where in ({}, {"workspace": "Work"}):
        elsewhere = all_it_can_find(chat, session, **where)
        assert (secrets_in(elsewhere), "Oslo" in elsewhere) == ([], True)
    assert not secrets_in(what_clients_get(chat))
    inside = all_it_can_find(chat, session, workspace="Therapy")
    assert (secrets_in(inside), "Oslo" in inside) == (SECRETS, True)
    assert not secrets_in(what_reflection_reads(chat))
    assert NOTED in json.dumps(chat.get("~/recall/", q="my counsellor"))
    assert not chat.faults()


@pytest.fixture
def therapy(chat):
    session = chat.session(workspace="Therapy")
    make_private(chat, "Therapy")
    remembered(chat, f"My counsellor is {NOTED}", session=session)
    return session


def test_a_chat_that_is_moved_out_is_recalled_again(chat, therapy):
    assert NOTED not in asked(chat, QUESTIONS[0])
    chat.patch(f"sessions/{therapy}/", workspace="")
    assert NOTED in asked(chat, QUESTIONS[0])
    assert not Memory.objects.exclude(enclosure=None)


def test_switching_it_off_opens_the_workspace(chat, therapy):
    make_private(chat, "Therapy", False)
    assert NOTED in asked(chat, QUESTIONS[0])
    assert not Memory.objects.exclude(enclosure=None)


def test_one_private_workspace_does_not_see_another(chat, therapy):
    other = chat.session(workspace="Lawyer")
    make_private(chat, "Lawyer")
    assert NOTED not in asked(chat, QUESTIONS[0], session=other)


def test_a_workspace_cannot_be_deleted_from_under_its_chats(chat, therapy):
    with pytest.raises(RestrictedError):
        Workspace.objects.all().delete()


def test_a_period_summary_that_drew_on_it_is_hidden_and_due_again(chat):
    remembered(chat, f"My counsellor is {NOTED}", session=chat.session(workspace="Therapy"))
    month = Span(chat.persona, Period.around("month", timezone.now().date()), UTC)
    summarise(Scripted(chat.persona).answering({"text": f"I heard of the counsellor {NOTED}."}), month)
    assert not month.needs_a_summary()
    make_private(chat, "Therapy")
    assert month.needs_a_summary()
    assert NOTED not in asked(chat, QUESTIONS[0])


def test_its_chats_and_its_persona_can_be_deleted(chat, therapy):
    chat.session(workspace="Therapy")
    assert chat.api.delete(chat.url(f"sessions/{therapy}/")).status_code < 300
    assert not Memory.objects.filter(text__contains=NOTED)
    delete_persona(chat.persona)
    assert not Workspace.objects.all()


def test_a_grant_does_not_let_a_private_memory_out(chat, therapy):
    share(Memory.objects.get(kind="note"), Actor.OWNER, access_grants=["*"])
    assert not visible_to(chat.persona, "bot")


def test_a_general_fact_stays_general_when_a_private_chat_repeats_it(chat):
    remembered(chat, GENERAL)
    remembered(chat, GENERAL, session=chat.session(workspace="Therapy"))
    make_private(chat, "Therapy")
    assert Memory.objects.get(kind="note").enclosure is None


def test_a_direction_of_a_private_workspace_is_not_followed_up_and_no_other_is_made(chat):
    session = chat.session(workspace="Therapy")
    moves = (calls("will", move=move, key="calm", aim=f"Learn of {SAID}") for move in ("propose", "adopt"))
    chat.say("Choose.", *moves, says("Done."), session=session)
    assert adopted_directions(chat.persona)
    make_private(chat, "Therapy")
    settle()
    assert not adopted_directions(chat.persona)
    assert SAID not in asked(chat, "What do you pursue?")
    chat.say("Again.", calls("will", move="propose", key="more", aim="More"), says("No."), session=session)
    assert "private" in chat.tool_results[0]
