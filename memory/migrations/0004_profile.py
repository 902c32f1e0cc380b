from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("kairo_core", "0001_initial"),
        ("memory", "0003_chat_summaries"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="lasting",
            field=models.CharField(
                blank=True,
                choices=[("need", "Need"), ("instruction", "Instruction"), ("change", "Change")],
                help_text="Set in the profile.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="screened",
            field=models.BooleanField(
                default=False, help_text="This message was looked through for the profile."
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("lasting__gt", "")), fields=["persona"], name="memory_in_profile"
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("screened", False), ("speaker", "user")),
                fields=["persona"],
                name="memory_unscreened",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("screened", False), ("speaker", "user")),
                fields=["id"],
                name="memory_unscreened_newest",
            ),
        ),
    ]
