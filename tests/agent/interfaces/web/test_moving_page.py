from playwright.sync_api import expect

from agent.maintenance.erasure.deletion import delete_persona
from agent.services.personas import create_persona


def test_a_persona_leaves_and_comes_back_by_the_page(browser, tab, user, tmp_path):
    page, wren = tab.page, create_persona(user, "wren", "<b>Wren</b>")
    page.goto("/settings/move/?persona=wren")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.goto("/settings/move/?persona=kairo")
    page.get_by_label("Choose a file").set_input_files(file)
    tab.button("Create the persona").click()
    expect(page.locator("#arrival [role=alert]")).to_contain_text("in this installation already")
    browser.forgive("409")

    delete_persona(wren)
    page.get_by_label("Short name").fill("returned")
    tab.button("Create the persona").click()

    expect(page.locator("#arrived")).to_contain_text("<b>Wren</b> is here")
    expect(page.locator("#arrived a")).to_have_attribute("href", f"{browser.site}/?persona=returned")
    assert user.personas.get(slug="returned").uid == wren.uid
