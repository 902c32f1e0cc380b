from playwright.sync_api import expect

from tests.model_server import says
from tests.stored import holders_of

SECRET = '<b>"plum9931"</b>'


def test_a_text_and_a_message_are_erased_after_a_preview(tab, model):
    page = tab.page
    model.script(says("Kept."), says("A fine marsupial."))
    tab.say(f"My password is {SECRET}.")
    tab.say("We adopt a quokka.")

    page.get_by_role("link", name="Erase", exact=True).nth(2).click()
    expect(page.locator(".sources blockquote")).to_have_text(["A fine marsupial.", "We adopt a quokka."])
    assert holders_of("quokka")
    tab.button("Erase for good").click()
    expect(tab.answers).to_have_text(["Kept.", "[erased]"])

    page.goto("/settings/erase/")
    page.get_by_label("Text to erase").fill(SECRET.upper())
    tab.button("Preview").click()
    expect(page.locator(".sources blockquote")).to_have_text([f"My password is {SECRET}."])
    tab.button("Erase for good").click()
    expect(page.get_by_text("The text is erased.")).to_be_visible()
    expect(page.locator(".rows b")).to_have_text(["Text", "Message"])
    assert holders_of("quokka") == holders_of("plum9931") == []
