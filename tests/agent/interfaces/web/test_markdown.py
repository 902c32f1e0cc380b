import pytest

from agent.interfaces.web import markdown
from agent.interfaces.web.markdown import render_markdown


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "JaVa&#83;cript:alert(1)", "data:text/html,x", "/accounts/", "//example.org"],
)
def test_only_web_and_mail_addresses_become_links(address):
    assert "href" not in render_markdown(f"[a]({address}) ![b]({address})")


def test_an_image_becomes_a_link_that_tells_its_host_nothing():
    html = render_markdown("![a <cat>](https://example.org/c.png)")
    assert "<img" not in html
    assert "Image: a &lt;cat&gt;" in html
    assert "noreferrer" in html


def test_code_and_tables_are_styled_by_class():
    html = render_markdown("```python\ndef f(): ...\n```\n\n|a|\n|-:|\n|1|")
    assert '<span class="k">def</span>' in html
    assert '<td class="align-right">' in html
    assert "style" not in html


def test_markup_in_code_and_in_its_language_stays_text():
    assert "<b>" not in render_markdown("```<b>\n<b>\n```\n```html\n<b>\n```\n<b>")


@pytest.mark.parametrize(
    "text",
    [
        ">" * 500 + " deep",
        "[a]: https://example.org/" + "x" * 10_000 + "\n\n" + "[a] " * 500,
        "|a" * 200 + "\n" + "|-" * 200 + "\n" + "|x\n" * 200,
    ],
    ids=["nesting", "references", "ragged table"],
)
def test_text_that_would_swell_or_vanish_is_shown_as_written(text):
    assert render_markdown(text) == f'<p class="plain">{text.replace(">", "&gt;")}</p>'


def test_text_that_uses_up_its_time_is_shown_as_written(monkeypatch):
    monkeypatch.setattr(markdown, "CPU_SECONDS", -1)
    assert render_markdown("*<a>*") == '<p class="plain">*&lt;a&gt;*</p>'
