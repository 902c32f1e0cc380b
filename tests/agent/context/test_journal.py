from agent.services.corrections import correct_field
from agent.tasks import drain_outbox
from frames.rules.values import Address
from frames.rules.vocabulary import Dimension
from tests.chatting import client_of
from tests.model_server import breaks_off, calls, says

JOURNAL = "/api/v1/personas/kairo/journal/"
ENTRY = "I keep wondering whether herons mind the rain."


def test_an_entry_is_kept_at_settlement_and_reaches_a_prompt_only_when_asked_for(idle_chat):
    chat = idle_chat
    chat.say("What is in your journal?", calls("journal", write="A lost thought."), breaks_off("So"))
    assert "no entries yet" in chat.prompt
    chat.say("Reflect a little.", calls("journal", write=ENTRY), says("Done."))
    drain_outbox()
    assert [(entry["text"], entry["written_by"]) for entry in chat.rows("~/journal/")] == [(ENTRY, "persona")]

    chat.say("Do herons mind the rain?", calls("recall", query="herons rain"), says("No idea."))
    unasked = (chat.model.requests[-1], chat.get("~/recall/", q="herons rain"), chat.get("~/load/"))
    assert "wondering" not in str(unasked)

    chat.say(
        "Look.",
        calls("journal", query="herons"),
        calls("journal"),
        calls("journal", query="owl"),
        says("Ok."),
    )
    assert [ENTRY in result for result in chat.tool_results] == [True, True, False]
    chat.say("Anything new in your diary?")
    assert ENTRY in chat.prompt.partition("<kairo:journal>")[2]

    temporary = chat.session(temporary=True)
    chat.say("Reflect.", calls("journal", write="Gone."), says("Done."), session=temporary)
    assert "keeps nothing" in chat.tool_results[0]


def test_attention_orders_entries_that_match_equally(api, persona, settings):
    settings.KAIRO_EMBEDDER = ""
    ids = [
        api.post(JOURNAL, {"text": f"The garden needs {what}."}).json()["id"] for what in ("compost", "water")
    ]

    def ranked():
        return [entry["id"] for entry in api.get(JOURNAL, {"q": "garden"}).json()["results"]]

    assert ranked() == ids[::-1]
    correct_field(persona, Address(Dimension.ATTENTION, "compost"), "raised", "To test the order.")
    assert ranked() == ids

    api.post(f"/api/v1/memories/{ids[0]}/forget/")
    assert ranked() == ids[1:]
    assert api.post(JOURNAL, {"text": " "}).status_code == 400
    assert client_of(persona.owner, entity="bot").get(JOURNAL).status_code == 403
