import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("kairo_core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="kairo_core.persona",
                    ),
                ),
                ("seq", models.PositiveBigIntegerField(help_text="The row's place in the persona's chain.")),
                ("hash", models.BinaryField(max_length=32)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("session", models.UUIDField()),
                ("message", models.UUIDField(unique=True)),
                (
                    "position",
                    models.PositiveBigIntegerField(
                        help_text="Orders a session. Imported times are not to be trusted."
                    ),
                ),
                ("role", models.CharField(max_length=16)),
                (
                    "name",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="kairo_core.text",
                    ),
                ),
                ("source_model", models.CharField(blank=True, max_length=200)),
                ("partial", models.BooleanField(default=False)),
                (
                    "text",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="kairo_core.text",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["session", "position"], name="entry_session"),
                    models.Index(fields=["persona", "at"], name="entry_time"),
                ],
                "constraints": [models.UniqueConstraint(fields=("persona", "seq"), name="one_entry_per_seq")],
            },
        ),
        migrations.CreateModel(
            name="Replacement",
            fields=[
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="archive.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Transcript",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
                ("session", models.UUIDField(unique=True)),
                (
                    "written_seq",
                    models.PositiveBigIntegerField(default=0, help_text="The last entry in the file."),
                ),
                ("written_bytes", models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
