"""Refusals that name their cause. The API, the socket and the commands show the message as it is."""

from collections.abc import Iterator, Mapping
from typing import Any


class KairoError(Exception):
    """Something that the user can understand, and usually put right."""


class Refused(KairoError):
    """The input is not acceptable, and nothing of it was stored."""


class OverLimit(Refused):
    """The input is larger than one of the limits in `kairo_core.limits`."""


class Conflict(KairoError):
    """The request is sound, but the present state does not allow it."""


class PersonaDeleted(Conflict):
    def __init__(self) -> None:
        super().__init__("The persona has been deleted.")


class Invalid(Refused):
    """Some fields are wrong. `fields` has a list of messages for each, or a mapping like itself."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        super().__init__(" ".join(_flat(fields)))
        self.fields = fields


def _flat(fields: Mapping[str, Any], within: str = "") -> Iterator[str]:
    for name, faults in fields.items():
        if isinstance(faults, Mapping):
            yield from _flat(faults, f"{within}{name}.")
        else:
            yield f"{within}{name}: {' '.join(faults)}"
