from pathlib import Path

from agent.maintenance.portability.persona_import import import_persona
from tests.agent.truth import asked, current
from tests.chatting import Chat

# Made by 0.1.0. A request about Ana has overwritten one about Tom, and a regeneration has undone a belief.
OVERWRITTEN = Path(__file__).with_name("overwritten-0.1.0.kairo")


def test_what_the_first_release_overwrote_is_back_and_what_it_undid_is_not_called_outdated(user, model):
    with OVERWRITTEN.open("rb") as file:
        import_persona(user, file, "old")
    chat = Chat(user, model, "old")
    assert [text.split('"')[1][:3] for text in current(chat, "belief")] == ["Ana", "Tom"]
    prompt = asked(chat, "Where do I live? Who is allergic to peanuts?")
    assert ("I live in Leeds." in prompt, "Later" in prompt, chat.faults()) == (True, False, [])
