from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from django.core.cache import cache

from agent.models import Message, Session, Turn
from agent.services.deliveries.worker import drain
from tests.model_server import Pause, authors, says_slowly
from tests.stored import holders_of
from tests.waiting import wait_for


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def asked():
    return list(Message.objects.filter(role="user").order_by("pk").values_list("text__body", flat=True))


def test_a_history_is_followed_through_trimming_regenerating_editing_and_switching_back(
    thread, idle_chat, model
):
    chat = thread()
    session = chat.say("One.", "A.")
    chat.say("Two.", "B.")
    del chat.messages[:2]
    model.script(authors("belief", "home", "Porto", quote="I live in Porto"))
    assert chat.say("I live in Porto.", "C.") == session
    assert chat.shown[:5] == ["One.", "A.", "Two.", "B.", "I live in Porto."]
    first_branch = list(chat.messages)

    chat.messages[:] = [user("One."), assistant("A."), user("Two."), assistant("B.")]
    assert chat.say("I live in Porto.", "C again.") == session
    assert "home" not in idle_chat.fields("beliefs")
    del chat.messages[-2:]
    assert chat.say("I live in Braga.", "D.") == session
    assert chat.shown == ["One.", "A.", "Two.", "B.", "I live in Braga."]

    chat.messages[:] = [user("One."), assistant("A."), *first_branch]
    assert chat.say("Four.") == session
    assert chat.shown[-3:] == ["I live in Porto.", "C.", "Four."]
    assert asked() == ["One.", "Two.", "I live in Porto.", "I live in Braga.", "Four."]


def test_what_kairo_never_saw_is_shown_to_the_model_and_not_stored_as_said(thread):
    chat = thread(assistant("Welcome!"), user("Old."), assistant("Older."))
    session = chat.say("One.", "A.")
    chat.messages += [user("To another model."), assistant("From it.")]
    assert chat.say("Two.", "B.") == session
    del chat.messages[-2:]
    assert chat.say("Two.", "B again. " * 15) == session
    chat.messages[4] = assistant("A, reworded.")
    assert chat.say("Three.", "C.") == session
    assert chat.shown[:7] == [
        "Old.",
        "Older.",
        "One.",
        "A, reworded.",
        "To another model.",
        "From it.",
        "Two.",
    ]
    assert asked() == ["One.", "Two.", "Three."]


def test_chats_that_share_words_stay_apart(thread):
    first, second, third = thread(), thread(), thread()
    assert first.say("Hi.", "Hello.") != second.say("Hi.", "Hello.")
    third.say("Cats.")
    own = third.say("Hi.", "Hello.")
    sessions = [first.say("Dogs."), second.say("Fish."), third.say("Mice.")]
    assert (len(set(sessions)), sessions[2]) == (3, own)
    assert [chat.say("Thanks.") for chat in (first, second, third)] == sessions
    assert [chat.say("More.") for chat in (second, third, first)] == [*sessions[1:], sessions[0]]
    stranger = thread(user("Owls."), assistant("Hoot."), user("Hi."), assistant("Hello."))
    assert stranger.say("Bats.") not in sessions


def test_a_header_names_the_session(thread, idle_chat):
    session = idle_chat.say("On the page.")["session"]
    named = {"extra_headers": {"X-Kairo-Session": session}}
    for _ in range(2):
        chat = thread()
        assert chat.say("Yes.", **named) == session
    assert chat.shown == ["On the page.", "Noted.", "Yes.", "Noted.", "Yes."]
    idle_chat.say("On the page again.", session=session)
    assert chat.say("Back here.") == session
    assert Session.objects.get(uid=session).leaf.depth == 9

    own, webui = ({"extra_headers": {name: "abc"}} for name in ("X-Kairo-Session", "X-OpenWebUI-Chat-Id"))
    assert thread().say("Mine.", **own) == thread().say("Too.", **own) != session
    assert thread().say("First.", **webui) == thread().say("Edited.", **webui)
    assert chat.shown == ["Edited."]
    with pytest.raises(openai.NotFoundError):
        thread().say("Let me in.", extra_headers={"X-Kairo-Session": idle_chat.another_user().session()})


def test_a_deleted_session_stays_deleted(thread, idle_chat):
    for options in ({}, {"extra_headers": {"X-Kairo-Session": "abc"}}):
        chat = thread()
        deleted = chat.say("Hello.", **options)
        assert idle_chat.api.delete(idle_chat.url(f"sessions/{deleted}/")).status_code < 300
        assert chat.say("Again.", **options) == chat.say("More.", **options) != deleted


def test_a_retry_makes_no_second_turn(sdk, model):
    pause = Pause()
    model.script(says_slowly("Slow", pause, " answer."))
    request = {"model": "kairo", "messages": [user("Hello.")]}
    retry = {**request, "extra_headers": {"X-Stainless-Retry-Count": "1"}}
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(sdk.chat.completions.create, **request)
        pause.wait_reached()
        during = pool.submit(sdk.chat.completions.create, **retry)
        pause.release()
    assert first.result() == during.result() == sdk.chat.completions.create(**retry)
    assert Turn.objects.count() == 1
    keyed = {**request, "stream": True, "extra_headers": {"Idempotency-Key": "k"}}
    for _ in range(2):
        assert (
            "".join(c.choices[0].delta.content or "" for c in sdk.chat.completions.create(**keyed))
            == "Noted."
        )
    assert Turn.objects.count() == 2
    at_once = {**request, "extra_headers": {"Idempotency-Key": "another"}}
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: sdk.chat.completions.create(**at_once).id, range(4)))) == 1
    assert Turn.objects.count() == 3


def test_a_busy_session_refuses_if_it_was_named_and_otherwise_gets_a_sibling(thread, idle_chat):
    chat, pause = thread(), Pause()
    session = chat.say("Yes.")
    named = {"extra_headers": {"X-Kairo-Session": session}}
    thread().say("Go on.", **named)
    slow = idle_chat.start("Slowly.", says_slowly("Well", pause), session=session)
    pause.wait_reached()
    assert chat.say("Meanwhile.") != session
    assert chat.shown == ["Yes.", "Noted.", "Meanwhile."]
    # The SDK tries this again, and must not be given the earlier answer to the same request.
    with pytest.raises(openai.ConflictError):
        chat.sdk.with_options(max_retries=1).chat.completions.create(
            model="kairo", messages=[user("Go on.")], **named
        )
    pause.release()
    assert slow.result()["status"] == "accepted"


def test_a_turn_outlives_its_stream_until_the_client_writes_again(thread, sdk, model):
    pause = Pause()
    model.script(says_slowly("Once upon", pause, " a time."))
    with sdk.chat.completions.create(model="kairo", messages=[user("A story.")], stream=True) as stream:
        next(chunk for chunk in stream if chunk.choices[0].delta.content)
    turn = Turn.objects.get()
    wait_for(lambda: cache.get(f"abandoned:{turn.uid}"))
    assert Turn.objects.get().is_running
    assert thread(user("A story."), assistant("Once")).say("Shorter.") == str(turn.session.uid)
    assert [turn.status for turn in Turn.objects.order_by("pk")] == ["cancelled", "accepted"]


def test_an_off_record_persona_keeps_one_session_and_no_words(thread, idle_chat):
    idle_chat.another_persona("quiet", off_record=True)
    chat = thread({"role": "system", "content": "Think of zebras."}, slug="quiet")
    session = chat.say("My zebra is ill.", "Poor zebra.")
    assert chat.say("Yes, the zebra.") == session
    cache.clear()
    assert chat.say("Still a zebra.") != session
    assert chat.shown[0] == "My zebra is ill."
    drain()
    assert holders_of("zebra") == []
