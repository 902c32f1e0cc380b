"""Long and quiet chats, and a model that summarises them."""

from datetime import timedelta

from django.utils import timezone

from agent.models import Session
from agent.services.consolidation.chat_planner import QUIET, plan_quiet_chats
from agent.services.jobs.worker import run_next
from memory.models import Kind, Memory
from tests.agent.truth import settle, told
from tests.model_server import says

OPENING = "We are editing my novel about a lighthouse."
RULE = "Never use semicolons"
SCENE = "She crossed the yard and looked up at the tower. " * 40
SUMMARY = "The user is editing a novel about a lighthouse, scene by scene."
REPLY = f'Title: Editing the lighthouse novel\nSummary: {SUMMARY}\nRule: "{RULE}"'


def work():
    settle()
    while run_next():
        pass


def will_summarise(chat, *replies):
    """The first call about a chat starts with a numbered line, and a later one with the summary so far."""
    first, *later = (says(reply) if isinstance(reply, str) else reply for reply in replies)
    chat.model.script_for("[1] ", first)
    chat.model.script_for("The summary so far", *later)


def summary_calls(chat):
    asked = (request["messages"] for request in chat.model.requests)
    return [
        data["content"] for system, *_, data in asked if system["content"].startswith("Summarise this chat")
    ]


def begin(chat, **options):
    """Returns the session, and the turn that set the rule."""
    session = chat.session(**options)
    told(chat, OPENING, says("Gladly."), session=session)
    return session, told(chat, f"One more thing. {RULE}.", says(SCENE), session=session)


def system_of(chat):
    return chat.model.requests[-1]["messages"][0]["content"]


def go_on(chat, session, scenes=1):
    """Returns each turn's system message. The worker gets its turn in between."""
    systems = []
    for _ in range(scenes):
        chat.last = chat.say("Tighten the next scene.", says(SCENE), session=session)
        assert chat.last["status"] == "accepted", chat.last["error"]
        systems.append(system_of(chat))
        work()
    return systems


def until_the_gap(chat, session):
    systems = []
    while not Session.objects.get(uid=session).history_from:
        systems += go_on(chat, session)
    return systems


def go_quiet():
    Session.objects.update(updated_at=timezone.now() - QUIET - timedelta(minutes=1))
    plan_quiet_chats()
    work()


def summaries(**which):
    return Memory.objects.filter(kind=Kind.CHAT, **which).order_by("pk")


def title_of(chat, session):
    return chat.get(f"sessions/{session}/")["title"]
