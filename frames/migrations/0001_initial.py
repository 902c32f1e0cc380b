import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import frames.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("kairo_core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Candidate",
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
                    "session",
                    models.UUIDField(
                        blank=True, help_text="Empty for a correction, which has no turn.", null=True
                    ),
                ),
                ("base_revision", models.PositiveBigIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "open"),
                            ("committed", "committed"),
                            ("discarded", "discarded"),
                            ("remediated", "remediated"),
                        ],
                        default=frames.models.Status["OPEN"],
                        max_length=16,
                    ),
                ),
                (
                    "secret",
                    models.BinaryField(
                        help_text="The hash of its handle's secret, while it is open.", max_length=16
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["session", "created_at"], name="candidate_session")],
            },
        ),
        migrations.CreateModel(
            name="Event",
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
                (
                    "candidate",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="frames.candidate",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("user_message", "user message"),
                            ("user_request", "user request"),
                            ("retrieval", "retrieval"),
                            ("appraisal", "appraisal"),
                            ("tool_call", "tool call"),
                            ("tool_result", "tool result"),
                            ("self_report", "self report"),
                            ("remediation", "remediation"),
                            ("conscious.frame.completed", "conscious.frame.completed"),
                        ],
                        max_length=40,
                    ),
                ),
                (
                    "text",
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
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("persona", "seq"), name="one_event_per_seq")],
            },
        ),
        migrations.CreateModel(
            name="Delta",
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
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deltas",
                        to="frames.candidate",
                    ),
                ),
                (
                    "decision",
                    models.CharField(
                        choices=[
                            ("applied", "applied"),
                            ("no_change", "no change"),
                            ("rejected", "rejected"),
                            ("demoted", "demoted"),
                            ("conflict", "conflict"),
                            ("evicted", "evicted"),
                            ("committed", "committed"),
                            ("discarded", "discarded"),
                            ("remediated", "remediated"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reason", models.CharField(max_length=40)),
                ("revision", models.PositiveBigIntegerField(blank=True, null=True)),
                (
                    "source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("generated_self_report", "generated self report"),
                            ("retrieved_history", "retrieved history"),
                            ("model_reasoning", "model reasoning"),
                            ("appraisal_reducer", "appraisal reducer"),
                            ("present_user_event", "present user event"),
                            ("durable_state", "durable state"),
                            ("validated_self_authorship", "validated self authorship"),
                            ("tool_observation", "tool observation"),
                            ("internal_observation", "internal observation"),
                            ("system", "system"),
                        ],
                        max_length=40,
                    ),
                ),
                (
                    "dimension",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("identity", "identity"),
                            ("beliefs", "beliefs"),
                            ("preferences", "preferences"),
                            ("relationships", "relationships"),
                            ("goals", "goals"),
                            ("will", "will"),
                            ("affect", "affect"),
                            ("attention", "attention"),
                            ("intentions", "intentions"),
                            ("expectations", "expectations"),
                            ("uncertainties", "uncertainties"),
                            ("actions", "actions"),
                            ("metacognition", "metacognition"),
                            ("active_memories", "active memories"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="kairo_core.text",
                    ),
                ),
                ("scope", models.CharField(blank=True, max_length=50)),
                (
                    "value",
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
                (
                    "quote",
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
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("revision__isnull", False)),
                        fields=["persona", "revision"],
                        name="delta_by_revision",
                    ),
                    models.Index(
                        condition=models.Q(
                            ("decision", "rejected"),
                            ("decision", "demoted"),
                            ("decision", "conflict"),
                            ("decision", "discarded"),
                            ("decision", "remediated"),
                            _connector="OR",
                        ),
                        fields=["persona", "decision", "seq"],
                        name="delta_rare",
                    ),
                    models.Index(
                        condition=models.Q(("dimension", "will")),
                        fields=["persona", "dimension", "seq"],
                        name="delta_of_will",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("persona", "seq"), name="one_delta_per_seq")],
            },
        ),
        migrations.CreateModel(
            name="Frame",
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
                (
                    "previous",
                    models.PositiveBigIntegerField(
                        help_text="The committed revision that it was merged onto."
                    ),
                ),
                (
                    "candidate",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="frame",
                        to="frames.candidate",
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "revision"), name="one_frame_per_revision")
                ],
            },
        ),
        migrations.CreateModel(
            name="FieldVersion",
            fields=[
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
                    "delta",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="version",
                        serialize=False,
                        to="frames.delta",
                    ),
                ),
                ("since", models.PositiveBigIntegerField()),
                ("until", models.PositiveBigIntegerField(blank=True, null=True)),
                (
                    "ended_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="frames.delta",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["persona", "until"], name="version_until"),
                    models.Index(fields=["persona", "since"], name="version_since"),
                ],
            },
        ),
    ]
