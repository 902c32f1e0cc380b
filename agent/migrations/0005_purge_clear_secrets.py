"""A step of its own, outside a transaction, so that the next start repeats it if it is cut short."""

from django.db import OperationalError, migrations


def purge(apps, editor):
    """The database's files keep the former versions of the rows."""
    with editor.connection.cursor() as cursor:
        if editor.connection.vendor == "postgresql":
            cursor.execute("VACUUM FULL agent_connection, agent_toolserver")
            return
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if cursor.fetchone()[0]:
            raise OperationalError("another program is reading it. Close that, and start Kairo again.")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("agent", "0004_sealed_secrets")]
    operations = [migrations.RunPython(purge)]
