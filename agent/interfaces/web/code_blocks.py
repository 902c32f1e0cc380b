"""Code as HTML with Pygments' classes."""

import time
from functools import cache
from itertools import takewhile
from typing import Any

from django.utils.html import escape
from pygments import format as format_tokens
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# A lexer's regular expression cannot be interrupted. So only well-worn lexers run, and on ordinary code.
LANGUAGES = frozenset(
    """bash c c# c++ console cpp cs csharp css diff django docker dockerfile elixir go golang haskell html ini
    java javascript js json jsx kotlin lua make makefile nginx php powershell py python r rb ruby rust scala sh
    shell sql swift toml ts tsx typescript xml yaml yml zsh""".split()  # noqa: SIM905
)
MOST_CHARS = 12_000
LONGEST_LINE = 400
MOST_BLANK_CHARS = 200

_formatter = HtmlFormatter(nowrap=True)


def highlighted(code: str, language: str, deadline: float) -> str:
    """Without colour if the language is unknown, or the thread's CPU time passes the deadline."""
    if language.lower() not in LANGUAGES or not _is_ordinary(code) or time.thread_time() > deadline:
        return escape(code)
    lexed = _lexer(language.lower()).get_tokens(code)
    tokens = list(takewhile(lambda _: time.thread_time() < deadline, lexed))
    if "".join(text for _, text in tokens).removesuffix("\n") != code.removesuffix("\n"):
        return escape(code)
    return str(format_tokens(tokens, _formatter)).removesuffix("\n")


def _is_ordinary(code: str) -> bool:
    if len(code) > MOST_CHARS or any(len(line) > LONGEST_LINE for line in code.split("\n")):
        return False
    return " " * MOST_BLANK_CHARS not in "".join(" " if char.isspace() else char for char in code)


@cache
def _lexer(language: str) -> Any:
    return get_lexer_by_name(language, stripnl=False, startinline=True)
