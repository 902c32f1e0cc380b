from tests.agent.interfaces.web.conftest import browser, chromium, site  # noqa: F401
