"""A program of its own: a PDF on standard input, and its pages' text as JSON on standard output.

A small PDF can unpack to gigabytes or loop for ever, so it is parsed here, where the system enforces limits.
It imports nothing of Kairo's.
"""

import json
import logging
import sys
from contextlib import suppress
from io import BytesIO
from typing import Any


class TooLong(Exception):
    pass


def confine(memory_bytes: int, cpu_seconds: int) -> None:
    """The limit on processor time also ends a child whose server has died."""
    # Windows has no such limits, and macOS may refuse the one on memory. The parent's timeout still holds.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))


def read(data: bytes, most_pages: int, most_chars: int) -> list[str]:
    from pypdf import PdfReader

    pages, texts = PdfReader(BytesIO(data)).pages, []
    if len(pages) > most_pages:
        raise TooLong
    for page in pages:
        texts.append(text_of(page))
        if (most_chars := most_chars - len(texts[-1] or "")) < 0:
            raise TooLong
    if all(text is None for text in texts):
        raise ValueError("No page could be parsed.")
    return [text or "" for text in texts]


def text_of(page: Any) -> str | None:
    from pypdf.errors import LimitReachedError

    try:
        return str(page.extract_text())
    except (MemoryError, LimitReachedError):
        raise
    except Exception:
        return None  # One damaged page does not cost the others. It is counted as a page without text.


def outcome(data: bytes, most_pages: int, most_chars: int) -> dict[str, Any]:
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    try:
        return {"pages": read(data, most_pages, most_chars)}
    except FileNotDecryptedError:
        return {"fault": "encrypted"}
    except TooLong:
        return {"fault": "long"}
    except (MemoryError, LimitReachedError):
        return {"fault": "costly"}
    except Exception:
        return {"fault": "damaged"}  # pypdf meets a broken file with errors of every type.


if __name__ == "__main__":
    memory_bytes, cpu_seconds, *limits = map(int, sys.argv[1:])
    confine(memory_bytes, cpu_seconds)
    logging.disable()
    json.dump(outcome(sys.stdin.buffer.read(), *limits), sys.stdout)
