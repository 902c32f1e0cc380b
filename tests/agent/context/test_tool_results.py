from agent.models import Turn
from tests.agent.maintenance.erasure.looking import traces_of
from tests.agent.truth import asked, remembered, told
from tests.model_server import authors, calls, says

NOTE = "The spare key is under the blue pot"


def carried(chat, session):
    prompt = asked(chat, "Thanks.", session=session)
    return prompt.partition("<kairo:results>")[2].partition("</kairo:results>")[0]


def look_up(chat):
    """Returns the note's id, the session and the turn."""
    note, session = remembered(chat, NOTE), chat.session()
    return (
        note,
        session,
        told(chat, "Look it up.", calls("recall", query="spare key"), says("Found."), session=session),
    )


def test_later_turns_see_a_result_with_its_source_but_not_on_another_branch(idle_chat, client):
    _, session, turn = look_up(idle_chat)
    told(
        idle_chat,
        "I like tea.",
        authors("belief", "drink", "tea", "I like tea"),
        says("Good."),
        session=session,
    )
    shown = carried(idle_chat, session)
    assert NOTE in shown
    assert "author_state" not in shown
    client.force_login(idle_chat.user)
    assert "1 tool result" in client.get(f"/c/{session}/").text

    idle_chat.post(f"turns/{turn['id']}/regenerate/")
    assert carried(idle_chat, session) == ""


def test_a_result_goes_when_what_it_listed_is_forgotten(idle_chat):
    note, session, _ = look_up(idle_chat)
    idle_chat.post(f"memories/{note}/forget/")
    assert carried(idle_chat, session) == ""


def test_an_outside_result_is_still_outside_content_and_goes_with_its_message(idle_chat):
    chat, tools = idle_chat, [{"type": "function", "function": {"name": "weather", "parameters": {}}}]

    def complete(*messages):
        body = {"model": "kairo", "messages": messages, "tools": tools}
        return chat.api.post("/v1/chat/completions", body).json()["choices"][0]["message"]

    chat.model.script(calls("weather"), says("I looked."))
    call = complete(question := {"role": "user", "content": "How is the sky?"})
    complete(
        question, call, {"role": "tool", "tool_call_id": call["tool_calls"][0]["id"], "content": "Graupel"}
    )
    first = Turn.objects.earliest("pk")
    session = str(first.session.uid)

    assert "Graupel" in carried(chat, session)
    turn = told(chat, "Any view?", authors("stance", "sky", "grey is best"), says("Yes."), session=session)
    assert "outside_content" in [delta["reason"] for delta in chat.deltas(turn)]

    chat.post("~/erase/", message=str(first.question.uid))
    assert traces_of(chat.persona, "Graupel") == []
    assert chat.faults() == []
