from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        """Without a password the user cannot sign in with one."""
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_administrator=True, **fields)


class User(AbstractBaseUser):
    """A person or a service account. Users are deactivated, never deleted: the trail refers to them.

    An administrator manages users and sign-in, and sees a portfolio's data only as its member.
    """

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    is_administrator = models.BooleanField(default=False)
    is_service_account = models.BooleanField(default=False)
    date_joined = models.DateTimeField(default=timezone.now)
    session_series = models.PositiveIntegerField(default=0, help_text="Raising it ends every session.")

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    class Meta:
        ordering = ["name", "email"]
        constraints = [models.UniqueConstraint(Lower("email"), name="one_user_per_email")]

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def signature(self) -> str:
        """Name and email together, since two users may share a name."""
        return f"{self.name} <{self.email}>" if self.name else self.email

    def get_session_auth_hash(self) -> str:
        secrets = f"{self.password}:{self.session_series}"
        return salted_hmac("finaudit.session", secrets, algorithm="sha256").hexdigest()


def name_in(signature: str) -> str:
    """What `str(user)` was when the user had this `signature`."""
    return signature.rsplit(" <", 1)[0]


class Link(models.Model):
    """A one-time link that sets a user's password or, without a user, creates the first administrator."""

    digest = models.CharField(max_length=64, unique=True, help_text="The SHA-256 of its secret part.")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link for {self.user or 'the first administrator'}"


class Policy(models.Model):
    """The one row of sign-in rules that administrators set."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    totp_required = models.BooleanField(default=False)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_policy")]

    def __str__(self) -> str:
        return "Sign-in policy"

    @classmethod
    def requires_totp(cls) -> bool:
        return cls.objects.filter(totp_required=True).exists()


class CacheEntry(models.Model):
    """A value of `cache.JsonCache`."""

    key = models.TextField(primary_key=True)
    value = models.TextField()
    expires = models.FloatField(help_text="Seconds since the epoch.")

    def __str__(self) -> str:
        return self.key
