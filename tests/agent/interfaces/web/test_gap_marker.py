from playwright.sync_api import expect

from agent.models import Session
from tests.agent.summarising import REPLY, RULE, SCENE, SUMMARY, begin, until_the_gap, will_summarise
from tests.model_server import says


def test_the_page_marks_where_the_models_window_begins(tab, idle_chat, settings):
    settings.KAIRO_REFLECTION, settings.KAIRO_CONTEXT_TOKENS = True, 8192
    will_summarise(idle_chat, REPLY.replace("scene by scene", "scene by <b>scene</b>"))
    session, _ = begin(idle_chat)
    until_the_gap(idle_chat, session)
    page, depth = tab.page, Session.objects.get().history_from
    page.goto(f"/c/{session}/")
    page.get_by_text(f"The model has only a summary of the {depth} messages above").click()
    expect(page.locator("#gap blockquote")).to_have_text(SUMMARY.replace("by scene", "by <b>scene</b>"))
    expect(page.locator("#gap q")).to_have_text(RULE)

    while (start := Session.objects.get().history_from) == depth:
        idle_chat.model.script(says(SCENE))
        tab.say("Again.")
    first = Session.objects.get().messages.get(depth=start)
    expect(page.locator("#gap + article")).to_have_id(f"m-{first.uid}")
