import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.manager
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("frames", "0001_initial"),
        ("kairo_core", "0001_initial"),
        ("memory", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="account",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(default="UTC", max_length=64),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("name", models.CharField(blank=True, help_text="What the token is for.", max_length=100)),
                (
                    "prefix",
                    models.CharField(editable=False, help_text="How the secret begins.", max_length=16),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "persona",
                    models.ForeignKey(
                        blank=True,
                        help_text="The only one it reaches.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="kairo_core.persona",
                    ),
                ),
                ("write", models.BooleanField(default=True)),
                (
                    "entity",
                    models.CharField(
                        blank=True, help_text="The outside party that holds it.", max_length=100
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("revoked_at", models.DateTimeField(blank=True, editable=False, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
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
                ("kind", models.CharField(max_length=40)),
                (
                    "key",
                    models.CharField(
                        help_text="Queueing the same kind and key again changes nothing.", max_length=200
                    ),
                ),
                ("arguments", models.JSONField(blank=True, default=dict)),
                ("bulk", models.BooleanField(default=False, help_text="It waits behind every other job.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "attempts",
                    models.PositiveIntegerField(default=0, help_text="Since it last made progress."),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "outcome",
                    models.JSONField(blank=True, default=dict, help_text="Counts of what it has done."),
                ),
                (
                    "holder",
                    models.UUIDField(blank=True, help_text="Names the run that has the lease.", null=True),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="While it runs, the end of its lease."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("ended_at", None)), fields=["due_at"], name="job_due")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "kind", "key"), name="one_job_per_key")
                ],
            },
        ),
        migrations.CreateModel(
            name="Checkup",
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
                    "findings",
                    models.JSONField(help_text="One for each check, also for those that found nothing."),
                ),
                ("coherence", models.JSONField(help_text="Its `figure` and its `parts`.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Document",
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
                ("name", models.TextField()),
                (
                    "format",
                    models.CharField(
                        choices=[("text", "Text"), ("markdown", "Markdown"), ("pdf", "PDF")], max_length=16
                    ),
                ),
                (
                    "encoding",
                    models.CharField(blank=True, help_text="What a text file was read as.", max_length=32),
                ),
                ("size", models.PositiveBigIntegerField(help_text="Of the file, in bytes.")),
                ("pages", models.PositiveIntegerField()),
                (
                    "pages_without_text",
                    models.PositiveIntegerField(default=0, help_text="Blank, scanned or damaged ones."),
                ),
                (
                    "ready",
                    models.BooleanField(default=False, help_text="False until the last page is stored."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PendingErasure",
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
                    "kind",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("message", "Message"),
                            ("session", "Session"),
                            ("import", "Import"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "target",
                    models.UUIDField(blank=True, help_text="The message, session or import.", null=True),
                ),
                (
                    "counts",
                    models.JSONField(
                        blank=True, help_text="Set once only the files are left to do.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When a worker may take it up."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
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
                    "name",
                    models.CharField(
                        help_text="The file's name. It is never used as a path.", max_length=255
                    ),
                ),
                (
                    "uploaded",
                    models.BooleanField(default=False, help_text="A worker runs it, and not a command."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("undone", "Undone"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("read_bytes", models.PositiveBigIntegerField(default=0)),
                (
                    "total_bytes",
                    models.PositiveBigIntegerField(default=0, help_text="Unpacked. 0 until it is known."),
                ),
                ("sessions", models.PositiveIntegerField(default=0, help_text="Sessions that it made.")),
                ("messages", models.PositiveIntegerField(default=0, help_text="Messages that it added.")),
                (
                    "duplicates",
                    models.PositiveIntegerField(default=0, help_text="Messages that were here already."),
                ),
                (
                    "skipped",
                    models.PositiveIntegerField(
                        default=0, help_text="Attachments, and what is not dialogue."
                    ),
                ),
                (
                    "failed",
                    models.PositiveIntegerField(
                        default=0, help_text="Unreadable files, conversations and messages."
                    ),
                ),
                (
                    "reasons",
                    models.JSONField(
                        blank=True, default=list, help_text="Why things were skipped or failed."
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "holder",
                    models.UUIDField(blank=True, help_text="Names the run that has the lease.", null=True),
                ),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("ended_at", None)), fields=["lease_until"], name="import_due"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Offer",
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
                    "found_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="offers", to="agent.import"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("about_me", "About Me"),
                            ("how_to_answer", "How To Answer"),
                            ("memory", "Memory"),
                        ],
                        max_length=16,
                    ),
                ),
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
                ("said_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="JournalEntry",
            fields=[],
            options={
                "verbose_name_plural": "journal entries",
                "proxy": True,
            },
            bases=("memory.memory",),
        ),
        migrations.CreateModel(
            name="Clock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ticked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "lease_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="A tick is at work until then."
                    ),
                ),
            ],
            options={
                "verbose_name": "microcycle clock",
            },
        ),
        migrations.CreateModel(
            name="Integrator",
            fields=[
                (
                    "persona",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="integrator",
                        serialize=False,
                        to="kairo_core.persona",
                    ),
                ),
                ("activations", models.JSONField(blank=True, default=dict)),
                ("stepped_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        blank=True, help_text="When one will reach its threshold.", null=True
                    ),
                ),
                (
                    "seen_revision",
                    models.PositiveBigIntegerField(default=0, help_text="The committed frame that it read."),
                ),
                (
                    "seen_version",
                    models.PositiveBigIntegerField(
                        default=0, help_text="The version of memory that it read."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BackgroundFrame",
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
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("turns", "turns"),
                            ("goals", "goals"),
                            ("uncertainties", "uncertainties"),
                            ("directions", "directions"),
                            ("arousal", "arousal"),
                            ("backlog", "backlog"),
                        ],
                        max_length=20,
                    ),
                ),
                ("levels", models.JSONField(help_text="Each activation at that moment.")),
                ("inputs", models.JSONField(help_text="How many things fed each.")),
                (
                    "revision",
                    models.PositiveBigIntegerField(help_text="The committed StateFrame that it read."),
                ),
                ("event", models.PositiveBigIntegerField(help_text="The place of its event in the chain.")),
                (
                    "job",
                    models.UUIDField(blank=True, help_text="The internal work that it queued.", null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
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
                ("name", models.CharField(max_length=100)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "name"), name="one_workspace_per_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="HistoryBlock",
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
                ("digest", models.CharField(max_length=64)),
                ("previous", models.CharField(blank=True, max_length=64)),
                (
                    "messages",
                    models.JSONField(help_text="For each message, its role and the numbers of its texts."),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "digest"), name="one_block_per_digest")
                ],
            },
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "url",
                    models.CharField(
                        help_text="The base URL, which usually ends in /v1.",
                        max_length=500,
                        verbose_name="URL",
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("key", models.CharField(blank=True, max_length=2000)),
                (
                    "window",
                    models.PositiveIntegerField(
                        default=8192, validators=[django.core.validators.MinValueValidator(1024)]
                    ),
                ),
                ("tools", models.BooleanField(default=True, help_text="Whether the model can call tools.")),
                (
                    "takes_temperature",
                    models.BooleanField(default=True, help_text="Some reasoning models refuse one."),
                ),
                (
                    "limit_parameter",
                    models.CharField(
                        choices=[
                            ("max_tokens", "max_tokens"),
                            ("max_completion_tokens", "max_completion_tokens"),
                        ],
                        default="max_tokens",
                        max_length=32,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PersonaSettings",
            fields=[
                (
                    "persona",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="settings",
                        serialize=False,
                        to="kairo_core.persona",
                    ),
                ),
                (
                    "connection",
                    models.ForeignKey(
                        blank=True,
                        help_text="Empty for the installation's default model.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="agent.connection",
                    ),
                ),
                (
                    "contract",
                    models.TextField(
                        blank=True, help_text="Replaces the built-in contract.", max_length=20000
                    ),
                ),
                ("about_me", models.TextField(blank=True, max_length=2000)),
                ("how_to_answer", models.TextField(blank=True, max_length=2000)),
                (
                    "stance_authorship",
                    models.BooleanField(default=True, help_text="Whether it may take stances of its own."),
                ),
                (
                    "always_self_model",
                    models.BooleanField(default=False, help_text="Shows it how its last turn went, unasked."),
                ),
                (
                    "reflection",
                    models.CharField(
                        choices=[("off", "Off"), ("suggest", "Suggest"), ("auto", "Auto")],
                        default="suggest",
                        help_text="Whether it does background model work, and whether beliefs and the like wait for a decision.",
                        max_length=8,
                    ),
                ),
                (
                    "daily_calls",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="Background model calls in 24 hours.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "tool_servers",
                    models.JSONField(blank=True, default=list, help_text="The ids of those that it may use."),
                ),
            ],
            options={
                "verbose_name_plural": "persona settings",
            },
        ),
        migrations.CreateModel(
            name="ToolServer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True, verbose_name="id")),
                (
                    "name",
                    models.SlugField(
                        help_text="Its tools' names begin with this.", max_length=32, unique=True
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="For a server that speaks HTTP.",
                        max_length=2000,
                        verbose_name="URL",
                    ),
                ),
                (
                    "command",
                    models.CharField(
                        blank=True,
                        help_text="For one that speaks stdio. It runs as Kairo's user, with no shell.",
                        max_length=2000,
                    ),
                ),
                (
                    "secrets",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="A URL's headers, or a command's environment variables.",
                    ),
                ),
                (
                    "safe_tools",
                    models.JSONField(
                        blank=True, default=list, help_text="These run without the user's approval."
                    ),
                ),
                (
                    "trusted_tools",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="What these return can support a lasting belief or memory.",
                    ),
                ),
                (
                    "open_to_all",
                    models.BooleanField(
                        default=False,
                        help_text="Whether every user may use it, and so act with its secrets. Superusers always may.",
                    ),
                ),
                (
                    "timeout",
                    models.PositiveIntegerField(
                        default=60,
                        help_text="Seconds, for connecting and for each call.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3600),
                        ],
                    ),
                ),
                (
                    "tools",
                    models.JSONField(default=list, editable=False, help_text="As it last listed them."),
                ),
                ("checked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "error",
                    models.TextField(blank=True, editable=False, help_text="Why it could not be reached."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DirectionVersion",
            fields=[],
            options={
                "verbose_name": "direction",
                "proxy": True,
            },
            bases=("frames.fieldversion",),
        ),
        migrations.CreateModel(
            name="Session",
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
                    "workspace",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="sessions",
                        to="agent.workspace",
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "temporary",
                    models.BooleanField(default=False, help_text="Reads memory, and keeps nothing."),
                ),
                (
                    "history_from",
                    models.PositiveIntegerField(
                        default=0, help_text="The depth at which prompts' history starts."
                    ),
                ),
                (
                    "history_dropped",
                    models.PositiveBigIntegerField(default=0, help_text="Estimated tokens before that."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deleted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "import_key",
                    models.UUIDField(blank=True, help_text="Stands for its id in an export.", null=True),
                ),
                (
                    "exported_at",
                    models.DateTimeField(blank=True, help_text="Its last change in any export.", null=True),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["persona", "-updated_at"], name="session_recent")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("import_key__isnull", False)),
                        fields=("persona", "import_key"),
                        name="one_session_per_import_key",
                    )
                ],
            },
            managers=[
                ("everything", django.db.models.manager.Manager()),
            ],
        ),
        migrations.CreateModel(
            name="Message",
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
                ("seq", models.PositiveBigIntegerField(help_text="The row's place in the persona's chain.")),
                ("hash", models.BinaryField(max_length=32)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="agent.session",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="children",
                        to="agent.message",
                    ),
                ),
                ("depth", models.PositiveIntegerField(default=0)),
                (
                    "role",
                    models.CharField(choices=[("user", "User"), ("assistant", "Assistant")], max_length=16),
                ),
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
                ("partial", models.BooleanField(default=False)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "added_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="added",
                        to="agent.import",
                    ),
                ),
                (
                    "import_key",
                    models.UUIDField(
                        blank=True,
                        help_text="Stands for its place in an export, and never for its words.",
                        null=True,
                    ),
                ),
                ("external_id", models.TextField(blank=True, help_text="Its own id in that export.")),
                (
                    "do_not_remember",
                    models.BooleanField(default=False, help_text="Its export kept it out of memory."),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["session", "depth"], name="message_depth"),
                    models.Index(
                        condition=models.Q(("added_by__isnull", False)),
                        fields=["added_by"],
                        name="message_added_by",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "seq"), name="one_message_per_seq"),
                    models.UniqueConstraint(
                        condition=models.Q(("import_key__isnull", False)),
                        fields=("session", "import_key"),
                        name="one_message_per_import_key",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Turn",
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="agent.session"
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="agent.message"
                    ),
                ),
                (
                    "answer",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answered_in",
                        to="agent.message",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("accepted", "Accepted"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="running",
                        max_length=16,
                    ),
                ),
                (
                    "revision",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="The frame that it committed.", null=True
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "notices",
                    models.JSONField(
                        blank=True, default=list, help_text="What the user should know about it."
                    ),
                ),
                (
                    "recall_gate",
                    models.CharField(
                        choices=[
                            ("silent", "Silent"),
                            ("matched", "Matched"),
                            ("no_record", "No Record"),
                            ("unavailable", "Unavailable"),
                        ],
                        default="silent",
                        max_length=16,
                    ),
                ),
                (
                    "idempotency_key",
                    models.CharField(blank=True, help_text="A hash of the client's key.", max_length=32),
                ),
                ("lease_until", models.DateTimeField(blank=True, null=True)),
                ("cancel_requested", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "running")),
                        fields=("session",),
                        name="one_running_turn",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("idempotency_key__gt", "")),
                        fields=("session", "idempotency_key"),
                        name="one_turn_per_key",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Completion",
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
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="completion",
                        to="agent.turn",
                    ),
                ),
                ("characters", models.PositiveIntegerField(help_text="In the user's message.")),
                (
                    "earlier",
                    models.PositiveIntegerField(help_text="How many exchanges the client sent before it."),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["persona", "characters"], name="completion_by_length")],
            },
        ),
        migrations.CreateModel(
            name="Call",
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
                    "turn",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="agent.turn",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="calls",
                        to="agent.job",
                    ),
                ),
                ("purpose", models.CharField(max_length=40)),
                ("model", models.CharField(max_length=200)),
                (
                    "revision",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="The frame that it was shown.", null=True
                    ),
                ),
                (
                    "uncompiled_tokens",
                    models.PositiveBigIntegerField(help_text="Estimated, had nothing been left out."),
                ),
                ("compiled_tokens", models.PositiveBigIntegerField(help_text="Estimated, as it was sent.")),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("job__isnull", False)), fields=["job", "at"], name="call_by_job"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("persona", "seq"), name="one_call_per_seq")],
            },
        ),
        migrations.CreateModel(
            name="CallResult",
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
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="result", to="agent.call"
                    ),
                ),
                (
                    "outcome",
                    models.CharField(help_text="The finish reason, or the kind of error.", max_length=40),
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
                (
                    "reasoning",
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
                    "tool_calls",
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
                    "prompt_tokens",
                    models.PositiveBigIntegerField(
                        blank=True, help_text="The server's own count.", null=True
                    ),
                ),
                ("cached_tokens", models.PositiveBigIntegerField(blank=True, null=True)),
                ("completion_tokens", models.PositiveBigIntegerField(blank=True, null=True)),
                ("first_token_ms", models.PositiveIntegerField(blank=True, null=True)),
                ("total_ms", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "seq"), name="one_callresult_per_seq")
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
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
                    "turn",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="agent.turn",
                    ),
                ),
                (
                    "destination",
                    models.CharField(
                        choices=[
                            ("archive", "Archive"),
                            ("memory", "Memory"),
                            ("frame_history", "Frame History"),
                            ("self_model", "Self Model"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "payload",
                    models.JSONField(
                        default=dict, help_text="Names ledger rows by `seq`, and texts by `number`."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("delivered", "Delivered"),
                            ("abandoned", "Abandoned"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="A worker leases the row by moving this on.",
                    ),
                ),
                ("delivered_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "indexes": [
                    models.Index(
                        condition=models.Q(("status", "pending")), fields=["due_at"], name="delivery_due"
                    ),
                    models.Index(
                        condition=models.Q(("status", "pending")), fields=["persona"], name="delivery_pending"
                    ),
                    models.Index(
                        condition=models.Q(("status", "abandoned")),
                        fields=["persona"],
                        name="delivery_abandoned",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="StandingMemory",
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="standing_memories",
                        to="agent.session",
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
                (
                    "memories",
                    models.JSONField(default=list, help_text="The ids of those that it shows whole."),
                ),
                ("echoes", models.JSONField(default=list)),
                ("budget", models.PositiveIntegerField()),
                (
                    "checked",
                    models.PositiveBigIntegerField(
                        help_text="The stack's last correction that it is known to respect."
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "standing memories",
            },
        ),
        migrations.CreateModel(
            name="Artifact",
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
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="artifact", to="agent.turn"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="artifacts",
                        to="agent.session",
                    ),
                ),
                (
                    "shown",
                    models.UUIDField(
                        blank=True, help_text="The artifact that the turn was shown.", null=True
                    ),
                ),
                ("depth", models.PositiveIntegerField(help_text="One more than that artifact's, or 1.")),
                ("body", models.TextField(help_text="Canonical JSON.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "self-model artifact",
                "indexes": [models.Index(fields=["session", "turn"], name="artifact_by_session")],
            },
        ),
        migrations.CreateModel(
            name="Exposure",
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
                    "artifact",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exposures",
                        to="agent.artifact",
                    ),
                ),
                (
                    "call",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exposures", to="agent.call"
                    ),
                ),
                (
                    "digest",
                    models.CharField(help_text="SHA-256 of the bytes at the location.", max_length=64),
                ),
                (
                    "message",
                    models.PositiveIntegerField(help_text="The index of the message in the request."),
                ),
                ("start", models.PositiveIntegerField(help_text="In bytes of its content as UTF-8.")),
                ("end", models.PositiveIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("persona", "seq"), name="one_exposure_per_seq")
                ],
            },
        ),
        migrations.CreateModel(
            name="Approval",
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
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="agent.turn"
                    ),
                ),
                ("server", models.CharField(max_length=32)),
                ("tool", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("denied", "Denied"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.AddField(
            model_name="session",
            name="imported_leaf",
            field=models.ForeignKey(
                blank=True,
                help_text="Ends the export's active branch. Any other `leaf` is the owner's doing.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="agent.message",
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="leaf",
            field=models.ForeignKey(
                blank=True,
                help_text="Ends the active branch.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="agent.message",
            ),
        ),
    ]
