import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memory.models.search


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("kairo_core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Stack",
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
                ("version", models.PositiveBigIntegerField(default=0)),
                (
                    "pruned",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The last version that deleted passages."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Epoch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                ("number", models.PositiveIntegerField(help_text="Counts from 1 within the persona.")),
                ("name", models.CharField(max_length=200)),
                ("reason", models.TextField(blank=True, help_text="What began it.")),
                (
                    "declared_by",
                    models.CharField(
                        choices=[("persona", "Persona"), ("owner", "Owner"), ("system", "System")],
                        default="owner",
                        max_length=8,
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "snapshot",
                    models.JSONField(
                        blank=True, default=dict, help_text="The ids of its key memories, by kind."
                    ),
                ),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("checkpoint", "Checkpoint"),
                            ("value", "Value"),
                            ("narrative", "Narrative"),
                            ("summary", "Summary"),
                            ("belief", "Belief"),
                            ("goal", "Goal"),
                            ("drive", "Drive"),
                            ("episode", "Episode"),
                            ("note", "Note"),
                            ("relationship", "Relationship"),
                            ("entity_model", "Entity Model"),
                            ("playbook", "Playbook"),
                            ("raw", "Raw"),
                            ("journal", "Journal"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField()),
                ("details", models.JSONField(blank=True, default=dict, help_text="What only this kind has.")),
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "created_by",
                    models.CharField(
                        choices=[("persona", "Persona"), ("owner", "Owner"), ("system", "System")],
                        default="system",
                        max_length=8,
                    ),
                ),
                (
                    "source_type",
                    models.CharField(
                        choices=[
                            ("experience", "Experience"),
                            ("told", "Told"),
                            ("inference", "Inference"),
                            ("consolidation", "Consolidation"),
                            ("frame", "Frame"),
                            ("seed", "Seed"),
                            ("import", "Import"),
                            ("transfer", "Transfer"),
                        ],
                        default="experience",
                        max_length=16,
                    ),
                ),
                ("source_entity", models.TextField(blank=True)),
                (
                    "derived_from",
                    models.JSONField(blank=True, default=list, help_text="References such as memory:<id>."),
                ),
                ("source_episodes", models.JSONField(blank=True, default=list)),
                ("confidence", models.FloatField(default=1.0)),
                ("confidence_history", models.JSONField(blank=True, default=list)),
                ("subject_ids", models.JSONField(blank=True, default=list, help_text="Whom it is about.")),
                (
                    "access_grants",
                    models.JSONField(
                        blank=True, default=list, help_text="Outside entities that may read it."
                    ),
                ),
                (
                    "consent_grants",
                    models.JSONField(blank=True, default=list, help_text="Subjects who agreed to that."),
                ),
                ("protected", models.BooleanField(default=False)),
                ("forgotten_at", models.DateTimeField(blank=True, null=True)),
                (
                    "forgotten_by",
                    models.CharField(
                        blank=True,
                        choices=[("persona", "Persona"), ("owner", "Owner"), ("system", "System")],
                        max_length=8,
                    ),
                ),
                ("superseded_at", models.DateTimeField(blank=True, null=True)),
                ("times_accessed", models.PositiveIntegerField(default=0)),
                ("last_accessed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "origin",
                    models.CharField(
                        blank=True, help_text="What it copies, such as message:<id>.", max_length=200
                    ),
                ),
                (
                    "thread",
                    models.UUIDField(blank=True, help_text="The session that it was said in.", null=True),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        blank=True, help_text="Its place in that session.", null=True
                    ),
                ),
                ("speaker", models.TextField(blank=True)),
                ("external_id", models.TextField(blank=True, help_text="An imported message's own id.")),
                (
                    "replaced",
                    models.BooleanField(
                        default=False, help_text="Another branch of the session took its place."
                    ),
                ),
                (
                    "epoch",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="memories",
                        to="memory.epoch",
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
                (
                    "superseded_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="supersedes",
                        to="memory.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("length", models.PositiveSmallIntegerField(help_text="How many terms it has.")),
                ("traits", models.PositiveSmallIntegerField(help_text="The bits of memory.passages.Trait.")),
                (
                    "version",
                    models.PositiveBigIntegerField(help_text="The stack's version when it last changed."),
                ),
                ("embedder", models.CharField(blank=True, help_text="What made the vector.", max_length=200)),
                (
                    "leased_until",
                    models.DateTimeField(blank=True, help_text="A worker is embedding it.", null=True),
                ),
                ("vector", memory.models.search.VectorField(editable=False, null=True)),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="memory.memory",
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
            ],
        ),
        migrations.AddConstraint(
            model_name="epoch",
            constraint=models.UniqueConstraint(fields=("persona", "number"), name="one_epoch_per_number"),
        ),
        migrations.AddConstraint(
            model_name="epoch",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("persona",), name="one_open_epoch"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["persona", "kind", "said_at"], name="memory_by_kind"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("epoch__isnull", False)), fields=["epoch"], name="memory_by_epoch"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("superseded_by__isnull", False)),
                fields=["superseded_by"],
                name="memory_by_successor",
            ),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("origin__gt", "")),
                fields=("persona", "origin"),
                name="one_memory_per_origin",
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["persona", "version"], name="passage_by_version"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["embedder", "id"], name="passage_by_embedder"),
        ),
    ]
