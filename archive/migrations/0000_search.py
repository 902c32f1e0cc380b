"""What the models cannot declare: the text index."""

from django.db import migrations

from kairo_core.index import TextIndex


class Migration(migrations.Migration):
    run_before = (("archive", "0001_initial"),)
    operations = (TextIndex("archive_tokens").create(),)
