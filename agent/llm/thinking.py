"""Separates reasoning that a model writes inline from its answer."""

import re

OPEN, CLOSE = "<think>", "</think>"

_LEADING_BLOCKS = re.compile(rf"(?:\s*{OPEN}.*?(?:{CLOSE}|\Z))+", re.DOTALL)
_TAGS_AND_MENTIONS = re.compile(
    rf"""
      (?P<fence>```|~~~) .*? (?: (?P=fence) | \Z )   # a block of code
    | `+ [^`\n]* `*                                  # inline code
    | (?<=[ "'“‘(]) {CLOSE} (?!\r?\n)                # the tag as a word in a sentence
    | (?P<tag> {OPEN} | {CLOSE} )
    """,
    re.DOTALL | re.VERBOSE,
)


def split(content: str) -> tuple[str, str]:
    """The reasoning and the answer."""
    if blocks := _LEADING_BLOCKS.match(content):
        return blocks[0].replace(OPEN, "").replace(CLOSE, "").strip(), content[blocks.end() :].lstrip()
    if CLOSE in content:
        # Some chat templates put the opening tag in the prompt, so that only the closing one arrives.
        first = next((found for found in _TAGS_AND_MENTIONS.finditer(content) if found["tag"]), None)
        if first and first["tag"] == CLOSE:
            return content[: first.start()].strip(), content[first.end() :].lstrip()
    return "", content


def answer_so_far(content: str) -> str:
    """The answer, less an ending that the next chunk may turn into a tag."""
    answer = split(content)[1]
    if OPEN.startswith(answer.lstrip()):
        return ""
    start = answer.rfind("<", -len(CLOSE))
    return answer[:start] if start >= 0 and CLOSE.startswith(answer[start:]) else answer
