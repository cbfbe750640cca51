import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models

SENTENCE = "imported ratings from the file with the fingerprint "


def fill_from_history(apps: Apps, schema_editor: object) -> None:
    events = apps.get_model("surveyapp", "Event").objects.filter(kind="ratings-imported", text__startswith=SENTENCE)
    ratings_import = apps.get_model("surveyapp", "RatingsImport")
    ratings_import.objects.bulk_create(
        ratings_import(
            member_id=event.actor_id, fingerprint=event.text.removeprefix(SENTENCE), created_at=event.created_at
        )
        for event in events.order_by("pk")
    )


class Migration(migrations.Migration):
    dependencies = [
        ("surveyapp", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="RatingsImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fingerprint", models.CharField(max_length=12)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="surveyapp.membership"
                    ),
                ),
            ],
        ),
        migrations.RunPython(fill_from_history, migrations.RunPython.noop),
    ]
