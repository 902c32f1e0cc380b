from tests.web.conftest import browser, chromium, site  # noqa: F401
