from memory.models import Memory


class JournalEntry(Memory):
    """Gives the journal a page of its own in the admin."""

    class Meta:
        proxy = True
        verbose_name_plural = "journal entries"
