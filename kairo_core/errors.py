"""Refusals that name their cause. The API, the socket and the commands show the message as it is."""


class KairoError(Exception):
    """Something that the user can understand, and usually put right."""


class Refused(KairoError):
    """The input is not acceptable, and nothing of it was stored."""


class OverLimit(Refused):
    """The input is larger than one of the limits in `kairo_core.limits`."""


class Conflict(KairoError):
    """The request is sound, but the present state does not allow it."""
