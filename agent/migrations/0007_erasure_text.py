from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0006_conflicts_and_issuers"),
    ]

    operations = [
        migrations.AddField(
            model_name="pendingerasure",
            name="inside_words",
            field=models.BooleanField(default=False, help_text="Whether a longer word loses the text too."),
        ),
        migrations.AddField(
            model_name="pendingerasure",
            name="text",
            field=models.TextField(
                blank=True,
                default="",
                help_text="The text to erase, until it is out of every other row. It goes before the files are cleaned.",
            ),
        ),
    ]
