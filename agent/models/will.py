from frames.models import FieldVersion


class DirectionVersion(FieldVersion):
    """Gives will a page of its own in the admin. A direction is a field of the frame, and has no table."""

    class Meta:
        proxy = True
        verbose_name = "direction"
