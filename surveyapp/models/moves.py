from django.db import models

MAX_MOVE_KEY = 40


class MoveReceipt(models.Model):
    """Says that a move from the reconciling page was made, so that sending it again makes no second one."""

    member = models.ForeignKey("Membership", models.CASCADE, related_name="+")
    key = models.CharField(max_length=MAX_MOVE_KEY)  # chosen by the page
    version = models.PositiveIntegerField()  # of the outcome, as the move left it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "key"], name="one_move_per_key")]
