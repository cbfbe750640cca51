from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, name: str, password: str | None = None) -> "User":
        user = self.model(email=email.strip().lower(), name=name, manages_site=not self.exists())
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser):
    """An account. There is no superuser: every right in a survey comes from a membership."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200)
    is_active = models.BooleanField(default=True)
    wants_digests = models.BooleanField(default=True)
    former_addresses = models.JSONField(default=list, blank=True)  # their conflicts still bind
    address_is_claimed = models.BooleanField(default=False, db_default=False)  # changed, with no mail to confirm it
    session_round = models.PositiveIntegerField(default=0, db_default=0)  # raising it signs the account out everywhere
    manages_site = models.BooleanField(default=False, db_default=False)  # the first account, or one named by command
    chosen_to_create = models.BooleanField(default=False, db_default=False)  # surveys, where not everybody may
    reset_link_at = models.DateTimeField(null=True, blank=True)  # when somebody else last made one for it

    token_in_use: "Token | None" = None  # during a request that came with one

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def addresses(self) -> list[str]:
        return [self.email.lower(), *self.former_addresses]

    def get_session_auth_hash(self) -> str:
        return super().get_session_auth_hash() + (f" {self.session_round}" if self.session_round else "")


class Token(models.Model):
    """A personal key to the API. It has its owner's rights, and only its hash is stored."""

    user = models.ForeignKey("User", models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True, blank=True)
