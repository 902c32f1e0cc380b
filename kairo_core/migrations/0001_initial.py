import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Persona",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="personas",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("slug", models.SlugField(db_index=False, max_length=64)),
                ("name", models.CharField(max_length=100)),
                (
                    "off_record",
                    models.BooleanField(
                        default=False, help_text="Keeps none of its dialogue. Set at creation."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "transit_until",
                    models.DateTimeField(
                        editable=False,
                        help_text="Hides it while it is imported or deleted. Once this has passed, a worker deletes it.",
                        null=True,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("owner", "slug"), name="one_slug_per_owner")],
            },
        ),
        migrations.CreateModel(
            name="Head",
            fields=[
                (
                    "persona",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="kairo_core.persona",
                    ),
                ),
                (
                    "revision",
                    models.PositiveBigIntegerField(default=0, help_text="The last revision handed out."),
                ),
                (
                    "frame",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The revision of the committed frame."
                    ),
                ),
                (
                    "seq",
                    models.PositiveBigIntegerField(default=0, help_text="The number of rows in the chain."),
                ),
                (
                    "hash",
                    models.BinaryField(
                        default=b"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00",
                        max_length=32,
                    ),
                ),
                (
                    "texts",
                    models.PositiveBigIntegerField(default=0, help_text="The last text number handed out."),
                ),
                (
                    "fence",
                    models.DateTimeField(
                        blank=True,
                        help_text="When the last erasure ended. It lies ahead while one is under way.",
                        null=True,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Text",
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
                ("number", models.PositiveBigIntegerField(help_text="Counts from 1 within the persona.")),
                ("body", models.TextField(blank=True)),
                ("salt", models.BinaryField(max_length=16)),
                (
                    "digest",
                    models.BinaryField(
                        help_text="Of the first salt and body. It never changes.", max_length=32
                    ),
                ),
                (
                    "lookup",
                    models.BigIntegerField(
                        editable=False, help_text="Finds a shared text by its body.", null=True
                    ),
                ),
                ("erased", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("lookup__isnull", False)),
                        fields=["persona", "lookup"],
                        name="text_lookup",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "number"), name="one_text_per_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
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
                (
                    "detail",
                    models.TextField(
                        blank=True, help_text="Canonical JSON, kept as the text that was hashed."
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "seq"), name="one_erasure_per_seq")
                ],
            },
        ),
    ]
