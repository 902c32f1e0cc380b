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
            name="Epoch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Counts from 1 within the persona.")),
                ("name", models.CharField(max_length=200)),
                ("reason", models.TextField(blank=True, help_text="What began it.")),
                (
                    "declared_by",
                    models.CharField(
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        default="owner",
                        max_length=8,
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "closed_by",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "snapshot",
                    models.JSONField(
                        blank=True, default=dict, help_text="The ids of its key memories, by kind."
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "number"), name="one_epoch_per_number"),
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)), fields=("persona",), name="one_open_epoch"
                    ),
                ],
            },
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
                    "persona",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="kairo_core.persona",
                    ),
                ),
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
                            ("page", "Page of a document"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField()),
                ("details", models.JSONField(blank=True, default=dict, help_text="What only this kind has.")),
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
                ("said_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "confirmed_at",
                    models.DateTimeField(blank=True, help_text="When it was last said again.", null=True),
                ),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "processed_at",
                    models.DateTimeField(blank=True, help_text="When consolidation read it.", null=True),
                ),
                (
                    "failed_readings",
                    models.PositiveSmallIntegerField(default=0, help_text="Failed calls that tried to."),
                ),
                (
                    "created_by",
                    models.CharField(
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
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
                (
                    "advice",
                    models.TextField(blank=True, help_text="What the trust layer said of its source."),
                ),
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
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        max_length=8,
                    ),
                ),
                ("superseded_at", models.DateTimeField(blank=True, null=True)),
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
                    "in_frame",
                    models.BooleanField(
                        default=False, help_text="It copies a field that the frame holds now."
                    ),
                ),
                ("gloss", models.TextField(blank=True, editable=False)),
                ("slot", models.TextField(blank=True, editable=False)),
                ("fingerprint", models.BigIntegerField(editable=False, null=True)),
                (
                    "footing",
                    models.FloatField(
                        editable=False, help_text="The part of its priority that never fades.", null=True
                    ),
                ),
                ("emotion", models.FloatField(editable=False, null=True)),
                (
                    "day",
                    models.FloatField(
                        editable=False, help_text="When fading starts. Empty if it never does.", null=True
                    ),
                ),
                ("tokens", models.PositiveIntegerField(editable=False, null=True)),
            ],
            options={
                "verbose_name_plural": "memories",
                "indexes": [
                    models.Index(fields=["persona", "id"], name="memory_newest"),
                    models.Index(fields=["persona", "kind", "said_at"], name="memory_by_kind"),
                    models.Index(fields=["persona", "uid"], name="memory_by_id"),
                    models.Index(
                        condition=models.Q(("slot__gt", "")),
                        fields=["persona", "slot"],
                        name="memory_by_slot",
                    ),
                    models.Index(
                        condition=models.Q(("fingerprint__isnull", False)),
                        fields=["persona", "fingerprint"],
                        name="memory_by_words",
                    ),
                    models.Index(
                        condition=models.Q(("footing__isnull", False)),
                        fields=["persona", "kind", "footing", "emotion", "day", "tokens", "in_frame"],
                        name="memory_loadable",
                    ),
                    models.Index(
                        condition=models.Q(
                            ("processed_at", None), models.Q(("speaker", "assistant"), _negated=True)
                        ),
                        fields=["persona", "kind", "source_type", "said_at"],
                        name="memory_unprocessed",
                    ),
                    models.Index(
                        condition=models.Q(("epoch__isnull", False)), fields=["epoch"], name="memory_by_epoch"
                    ),
                    models.Index(
                        condition=models.Q(("superseded_by__isnull", False)),
                        fields=["superseded_by"],
                        name="memory_by_successor",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("origin", ""), _negated=True),
                        fields=("persona", "origin"),
                        name="one_memory_per_origin",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Change",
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
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="memory.memory",
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("reinforced", "Reinforced"),
                            ("superseded", "Superseded"),
                            ("restored", "Restored"),
                            ("updated", "Updated"),
                            ("protected", "Protected"),
                            ("unprotected", "Unprotected"),
                            ("forgotten", "Forgotten"),
                            ("recovered", "Recovered"),
                            ("shared", "Shared"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "by",
                    models.CharField(
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        max_length=8,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[("add", "Add"), ("revise", "Revise"), ("forget", "Forget")],
                        default="add",
                        max_length=8,
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                (
                    "draft",
                    models.JSONField(
                        blank=True, default=dict, help_text="The memory that accepting it would write."
                    ),
                ),
                ("fingerprint", models.BigIntegerField(editable=False)),
                ("advice", models.TextField(blank=True)),
                ("source_entity", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "decided_by",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        max_length=8,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                (
                    "outcome",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="memory.memory",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["persona", "fingerprint"], name="suggestion_by_fingerprint"),
                    models.Index(
                        condition=models.Q(("status", "pending")),
                        fields=["persona"],
                        name="suggestion_pending",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Trust",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "persona",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="kairo_core.persona"
                    ),
                ),
                ("source", models.CharField(max_length=200)),
                ("domain", models.CharField(default="general", max_length=200)),
                (
                    "score",
                    models.FloatField(
                        help_text="As it was last assessed. It drifts toward neutral from then on."
                    ),
                ),
                ("assessed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assessed_by",
                    models.CharField(
                        choices=[
                            ("persona", "Persona"),
                            ("owner", "Owner"),
                            ("system", "System"),
                            ("outside", "Outside"),
                        ],
                        default="system",
                        max_length=8,
                    ),
                ),
                (
                    "evidence",
                    models.JSONField(
                        blank=True, default=list, help_text="The latest outcomes that moved it."
                    ),
                ),
            ],
            options={
                "verbose_name": "trust assessment",
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "source", "domain"), name="one_trust")
                ],
            },
        ),
        migrations.CreateModel(
            name="Reader",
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
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readers",
                        to="memory.memory",
                    ),
                ),
                ("entity", models.CharField(max_length=200)),
            ],
            options={
                "indexes": [models.Index(fields=["persona", "entity"], name="reader_by_entity")],
            },
        ),
        migrations.CreateModel(
            name="FrameRecord",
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
                ("revision", models.PositiveBigIntegerField()),
                ("committed_at", models.DateTimeField()),
                (
                    "changes",
                    models.JSONField(
                        help_text="For each dimension, the revisions of the fields `added` and `ended`."
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "revision"), name="one_record_per_frame")
                ],
            },
        ),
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
                (
                    "corrected",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The last version that took a memory back."
                    ),
                ),
            ],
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
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="memory.memory",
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
            ],
            options={
                "indexes": [
                    models.Index(fields=["persona", "version"], name="passage_by_version"),
                    models.Index(fields=["embedder", "id"], name="passage_by_embedder"),
                ],
            },
        ),
    ]
