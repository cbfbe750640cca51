from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveyapp", "0007_invitation_mail"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="outcome",
            name="final_labels_say_how",
        ),
        migrations.RemoveIndex(
            model_name="outcome",
            name="disputes",
        ),
        migrations.RemoveIndex(
            model_name="outcome",
            name="labels",
        ),
        migrations.AddField(
            model_name="criterion",
            name="adopted",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="criterion",
            name="asked_if",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="criterion",
            name="examples",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="criterion",
            name="kind",
            field=models.CharField(default="verdict", max_length=10),
        ),
        migrations.AddField(
            model_name="criterion",
            name="max",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="criterion",
            name="min",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="criterion",
            name="options",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="criterion",
            name="ordered",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="criterion",
            name="other",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="criterion",
            name="tolerance",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="criterion",
            name="unit",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="outcome",
            name="behind_gate",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="outcome",
            name="is_verdict",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="paper",
            name="seats",
            field=models.PositiveSmallIntegerField(db_default=2, default=2),
        ),
        migrations.AddField(
            model_name="survey",
            name="checklist_scores",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="survey",
            name="reviewers",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AddField(
            model_name="survey",
            name="second_share",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="survey",
            name="share_seed",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="survey",
            name="straight_to_arbiter",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="verdict",
            name="hidden",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="final_label",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="first_label",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="how",
            field=models.CharField(
                blank=True,
                choices=[
                    ("agreed", "Both reviewers agreed"),
                    ("reconciled", "Reconciled by the reviewers"),
                    ("arbiter", "Arbiter’s decision"),
                    ("chair", "Chair’s decision"),
                    ("imported", "Imported as final"),
                    ("single", "A single reviewer’s answer"),
                    ("kept", "Both texts are kept"),
                    ("not_asked", "Not asked"),
                    ("waiting", "Waits for its gate"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="proposed_label",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="outcome",
            name="second_label",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="verdict",
            name="label",
            field=models.TextField(blank=True),
        ),
        migrations.AddIndex(
            model_name="outcome",
            index=models.Index(
                condition=models.Q(("how", ""), ("superseded_at", None)), fields=["paper"], name="disputes"
            ),
        ),
        migrations.AddIndex(
            model_name="outcome",
            index=models.Index(
                condition=models.Q(("is_verdict", True), ("superseded_at", None)),
                fields=[
                    "criterion",
                    "first_label",
                    "second_label",
                    "final_label",
                    "how",
                    "paper",
                    "superseded_at",
                    "is_verdict",
                ],
                name="labels",
            ),
        ),
        migrations.AddConstraint(
            model_name="outcome",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("final_label", ""), ("how__in", ("", "not_asked", "waiting"))),
                    models.Q(
                        models.Q(("final_label", ""), _negated=True),
                        models.Q(("how__in", ("", "not_asked", "waiting")), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="final_labels_say_how",
            ),
        ),
    ]
