from enum import StrEnum


def choices(members: type[StrEnum]) -> list[tuple[str, str]]:
    """A model field's choices, from an enum that knows nothing of Django."""
    return [(member.value, member.value.replace("_", " ")) for member in members]
