"""A portfolio's messages, whose addresses they are, and what the pages show of each person.

The messages of a version are those of the imports up to it. Each import keeps its own in one file.
"""

from typing import Any, Self

from django.db import models
from django.db.models import Q

from finaudit.portfolios.models import Entity, Import, MemberQuerySet, Portfolio


class MessageImport(models.Model):
    """What a confirmed import of mail keeps. Its `source` has the state and the version."""

    source = models.OneToOneField(Import, models.CASCADE, related_name="messages")
    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="message_imports")
    file = models.FileField(max_length=255, blank=True, help_text="The metadata that was kept.")
    file_sha256 = models.CharField(max_length=64, blank=True)
    report = models.JSONField(default=list, help_text="Lines with `label`, `count` and `note`.")
    added = models.PositiveIntegerField(default=0, help_text="The messages that were new.")
    undone_in = models.PositiveIntegerField(null=True, help_text="Earlier snapshots keep its messages.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    def __str__(self) -> str:
        return str(self.source)

    @property
    def file_name(self) -> str:
        """Fixed, so that whatever a dead attempt wrote can be found and deleted."""
        return f"messages/{self.portfolio_id}/{self.pk}.zip"


class Assignment(models.Model):
    """Whose an address is from a version on. It outranks the table's own column of addresses."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="address_assignments")
    address = models.CharField(max_length=254)
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="address_assignments")
    added_in = models.PositiveIntegerField()
    removed_in = models.PositiveIntegerField(null=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["portfolio", "address"], condition=Q(removed_in=None), name="one_owner_per_address"
            )
        ]

    def __str__(self) -> str:
        return f"An address of {self.entity}"


class Directory(models.Model):
    """The profiles of one version. It is written unseen, and replaces the one before."""

    portfolio = models.ForeignKey(Portfolio, models.PROTECT, related_name="directories")
    version = models.PositiveIntegerField()
    totals = models.JSONField(help_text="Counts of messages and people, and the first and last date.")
    unmatched = models.JSONField(help_text="The most frequent addresses that belong to nobody.")
    is_current = models.BooleanField(default=False)

    objects = MemberQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "directories"
        constraints = [
            models.UniqueConstraint(fields=["portfolio"], condition=Q(is_current=True), name="one_directory")
        ]

    def __str__(self) -> str:
        return f"Directory of version {self.version}"


class PayAndMailQuerySet(MemberQuerySet["PayAndMail"]):
    portfolio_path = "directory__portfolio"

    def visible_to(self, user: Any) -> Self:
        return super().visible_to(user).filter(directory__is_current=True)


class PayAndMail(models.Model):
    """One person's pay and mail, as their page shows it."""

    directory = models.ForeignKey(Directory, models.CASCADE, related_name="profiles", db_index=False)
    entity = models.ForeignKey(Entity, models.PROTECT, related_name="mail_profiles")
    is_known_failure = models.BooleanField()
    position = models.PositiveIntegerField(null=True, help_text="In the network view; blank without mail.")
    period = models.TextField(blank=True, help_text="Of the pay.")
    pay = models.JSONField(help_text="Each with `label`, `value`, `median` and the share `below` it.")
    mail = models.JSONField(help_text="Likewise, by the feature's code.")
    addresses = models.JSONField()
    months = models.JSONField(help_text="Each month that has mail, with the messages sent and received.")
    contacts = models.JSONField(help_text="The busiest, each with `entity` or `address`, `sent`, `received`.")
    ties = models.JSONField(help_text="Pairs of another person's id and the messages exchanged, most first.")

    objects = PayAndMailQuerySet.as_manager()

    class Meta:
        db_table = "people_profile"
        constraints = [models.UniqueConstraint(fields=["directory", "entity"], name="one_profile_per_person")]
        indexes = [models.Index(fields=["directory", "position"], name="profile_position")]

    def __str__(self) -> str:
        return f"Pay and mail of {self.entity}"
