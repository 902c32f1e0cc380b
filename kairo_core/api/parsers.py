from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers

from kairo_core.errors import OverLimit
from kairo_core.limits import MESSAGE_CHARS, REQUEST_BYTES
from kairo_core.text.json_input import read_json


class JSONParser(parsers.JSONParser):
    """Holds a body to the limits on size and nesting, and cleans its text."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(REQUEST_BYTES + 1)
        if len(body) > REQUEST_BYTES:
            raise OverLimit(
                f"A request may have at most {REQUEST_BYTES:,} bytes, "
                f"and a message at most {MESSAGE_CHARS:,} characters."
            )
        return read_json(body)
