import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0002_field_copies"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="deleting",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="interrupted",
            field=models.BooleanField(
                default=False,
                help_text="Kairo stopped while reading it, and has kept none of it. Add the file again.",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="lease_until",
            field=models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="If it is not ready by then, a worker removes its pages.",
            ),
        ),
    ]
