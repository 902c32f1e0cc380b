import pytest

from agent.models import Job, Session
from agent.services.jobs.kinds import SUMMARISE_CHAT
from agent.services.jobs.work import Work
from tests.agent.maintenance.erasure.looking import traces_of
from tests.agent.summarising import (
    OPENING,
    REPLY,
    RULE,
    SUMMARY,
    begin,
    go_on,
    summaries,
    summary_calls,
    until_the_gap,
    will_summarise,
)
from tests.model_server import fails, says

LATER = "The user tightens scene after scene of the lighthouse novel."


@pytest.fixture
def chat(scratch_home, idle_chat, settings):
    settings.KAIRO_REFLECTION, settings.KAIRO_CONTEXT_TOKENS = True, 8192
    return idle_chat


@pytest.fixture
def long_chat(chat):
    """Its session, and the turn that set the rule."""
    will_summarise(chat, REPLY, *[LATER] * 20)
    session, ruled = begin(chat)
    until_the_gap(chat, session)
    return session, ruled


def test_a_summary_is_ready_for_each_drop_so_the_prefix_changes_only_then(chat):
    will_summarise(chat, REPLY, *[LATER] * 20)
    session, _ = begin(chat)
    *before, first = until_the_gap(chat, session)
    assert len(set(before)) == 1
    assert "kairo:gap" not in before[0]
    assert all(words in first for words in (OPENING, SUMMARY, RULE))

    starts, systems = {Session.objects.get().history_from}, {first}
    for _ in range(14):
        systems.update(go_on(chat, session))
        starts.add(Session.objects.get().history_from)
    assert len(systems) == len(starts) >= 3
    # The model never repeated the rule.
    (last,) = go_on(chat, session)
    assert LATER in last
    assert RULE in last
    assert f"The first {Session.objects.get().history_from} messages" in last
    assert chat.faults() == []


def test_each_line_of_the_gap_has_its_source(chat, long_chat):
    (gap,) = (part for part in chat.trace(chat.last)["calls"][0]["contributions"] if part["name"] == "gap")
    opening = Session.objects.get().messages.get(depth=0)
    assert gap["provenance"] == [opening.ref, summaries().get().ref, f"message:{long_chat[1]['message_id']}"]


@pytest.mark.parametrize("trouble", ["off", "capped", "failing", "junk", "temporary"])
def test_with_no_summary_the_opening_and_the_users_words_stay(chat, settings, trouble):
    settings.KAIRO_REFLECTION = trouble != "off"
    replies = {"failing": [fails(400)], "junk": ["As an AI language model, I cannot help with that request."]}
    if trouble == "capped":
        chat.patch("~/", daily_calls=1)
        job = Job.objects.create(persona=chat.persona, kind="process", key="1", ended_at="2020-01-01T00:00Z")
        Work(job).ask_for_text("Say anything.", "Now.", most_tokens=10)
    will_summarise(chat, *replies.get(trouble, [REPLY]))
    session, _ = begin(chat, temporary=trouble == "temporary")
    until_the_gap(chat, session)
    *_, system = go_on(chat, session, 2)
    assert OPENING in system
    assert RULE in system
    assert not summaries().exists()
    assert len(summary_calls(chat)) == (trouble in replies)
    assert Job.objects.filter(kind=SUMMARISE_CHAT).exists() == (trouble not in ("off", "temporary"))


def test_another_branch_gets_none_of_the_summary(chat, long_chat, settings):
    session, ruled = long_chat
    settings.KAIRO_REFLECTION, old_leaf = False, Session.objects.get().leaf
    chat.model.script(says("Fine."))
    chat.post(f"turns/{ruled['id']}/edit/", text="Write it in verse.")
    *_, system = until_the_gap(chat, session)
    assert "Write it in verse." in system
    assert RULE not in system
    assert SUMMARY not in system
    assert summaries().get().replaced

    chat.post(f"messages/{old_leaf.uid}/activate/")
    assert SUMMARY in go_on(chat, session)[0]
    assert summaries().get().is_current


def test_a_forgotten_message_leaves_the_gap_and_the_summary_is_written_again_without_it(chat, long_chat):
    session, _ = long_chat
    (raw,) = (memory for memory in chat.rows("~/memories/", kind="raw") if RULE in memory["text"])
    chat.post(f"memories/{raw['id']}/forget/")
    will_summarise(chat, f"Summary: {LATER}\nRule: {RULE}")
    at_once, rewritten = go_on(chat, session, 2)
    assert SUMMARY not in at_once
    assert RULE not in at_once + rewritten + summary_calls(chat)[-1]
    assert LATER in rewritten

    chat.post(f"memories/{raw['id']}/recover/")
    assert RULE in go_on(chat, session)[0]


def test_erasing_a_message_takes_every_summary_built_on_it_out_of_every_prompt(chat):
    will_summarise(
        chat,
        REPLY.replace("scene by scene", "with punctuation banned"),
        *[f"{LATER[:-1]}, with punctuation banned."] * 9,
    )
    session, ruled = begin(chat)
    while summaries().count() < 3:
        go_on(chat, session)
    assert "punctuation" in go_on(chat, session)[0]
    chat.post("~/erase/", message=ruled["message_id"])
    assert traces_of(chat.persona, "punctuation") == traces_of(chat.persona, "semicolons") == []
    assert chat.faults() == []
