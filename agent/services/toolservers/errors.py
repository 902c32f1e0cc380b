from kairo_core.errors import KairoError


class Unreachable(KairoError):
    """No connection was made, so no call was either. The message is for the operator alone."""
