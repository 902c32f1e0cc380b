import json
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.db import migrations, models

import kairo_core.db.sealed

PREFIX = "fernet:"
COLUMNS = {"agent_connection": ("url", "key"), "agent_toolserver": ("url", "command", "secrets", "error")}


def seal_secrets(apps, editor):
    """The backup before an upgrade has them encrypted already."""
    derivation = HKDF(SHA256(), 32, salt=None, info=b"kairo sealed columns")
    cipher = Fernet(urlsafe_b64encode(derivation.derive(settings.KAIRO_SECRET_KEYS[0].encode())))
    with editor.connection.cursor() as cursor:
        for table, columns in COLUMNS.items():
            for column in columns:
                cursor.execute(f'SELECT id, CAST("{column}" AS text) FROM {table}')
                for key, stored in cursor.fetchall():
                    if stored not in ("", "{}") and not stored.lstrip('"').startswith(PREFIX):
                        sealed = PREFIX + cipher.encrypt(stored.encode()).decode()
                        value = json.dumps(sealed) if column == "secrets" else sealed
                        cursor.execute(f'UPDATE {table} SET "{column}" = %s WHERE id = %s', [value, key])


def share_with_present_users(apps, editor):
    bound = apps.get_model("agent", "PersonaSettings").objects.filter(
        connection__isnull=False, persona__owner__is_superuser=False
    )
    share = apps.get_model("agent", "Connection").shared_with.through
    for connection, user in set(bound.values_list("connection", "persona__owner")):
        share.objects.create(connection_id=connection, user_id=user)


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0003_interrupted_documents"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="connection",
            name="open_to_all",
            field=models.BooleanField(
                default=False,
                help_text="Whether every user may choose it, and so spend its key. Superusers always may.",
            ),
        ),
        migrations.AddField(
            model_name="connection",
            name="shared_with",
            field=models.ManyToManyField(
                blank=True,
                help_text="The other users who may choose it.",
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="connection",
            name="key",
            field=kairo_core.db.sealed.SealedText(blank=True, max_length=2000),
        ),
        migrations.AlterField(
            model_name="connection",
            name="url",
            field=kairo_core.db.sealed.SealedText(
                help_text="The base URL, which usually ends in /v1.", max_length=500, verbose_name="URL"
            ),
        ),
        migrations.AlterField(
            model_name="toolserver",
            name="command",
            field=kairo_core.db.sealed.SealedText(
                blank=True,
                help_text="For one that speaks stdio. It runs as Kairo's user, with no shell.",
                max_length=2000,
            ),
        ),
        migrations.AlterField(
            model_name="toolserver",
            name="error",
            field=kairo_core.db.sealed.SealedText(
                blank=True, editable=False, help_text="Why it could not be reached."
            ),
        ),
        migrations.AlterField(
            model_name="toolserver",
            name="secrets",
            field=kairo_core.db.sealed.SealedPairs(
                blank=True, default=dict, help_text="A URL's headers, or a command's environment variables."
            ),
        ),
        migrations.AlterField(
            model_name="toolserver",
            name="url",
            field=kairo_core.db.sealed.SealedText(
                blank=True, help_text="For a server that speaks HTTP.", max_length=2000, verbose_name="URL"
            ),
        ),
        migrations.RunPython(seal_secrets),
        migrations.RunPython(share_with_present_users),
    ]
