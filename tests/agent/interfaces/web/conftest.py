"""A real server and a real browser. `tab` is a signed-in page that must end with no console error."""

import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tests.agent.interfaces.web.browsing import Browser
from tests.waiting import wait_for

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 20_000


@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    # Playwright keeps an event loop running in this thread, where Django would then refuse to query.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def site(model):
    """The address of uvicorn, serving the whole application with the scripted model."""
    config = uvicorn.Config("kairo_site.asgi:application", lifespan="on", log_config=None, loop="asyncio")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def browser(chromium, site):
    context = chromium.new_context(
        base_url=site, timezone_id="Asia/Tokyo", permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(PATIENCE_MS)
    browser = Browser(context, site)
    yield browser
    faults = list(browser.faults)
    context.close()
    assert faults == []


@pytest.fixture
def tab(browser, user):
    return browser.sign_in(user)


@pytest.fixture
def read(client, user, model):
    """Gives a page's HTML, as the signed-in user gets it."""
    client.force_login(user)
    return lambda path, **query: client.get(path, query or None, follow=True).content.decode()
