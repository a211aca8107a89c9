"""Who someone is to the firm's sign-in service."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings

from finaudit.accounts.encryption import digest_of


def issuer_in(answer: Mapping[str, Any]) -> str:
    """`answer` is what allauth keeps of a sign-in. It has checked the ID token's issuer."""
    return str(answer.get("id_token", {}).get("iss") or settings.OIDC_URL)


def identity_key(issuer: str, subject: str) -> str:
    """A subject is unique only at its issuer (OpenID Connect Core, 5.7). Hashed to fit allauth's column."""
    return digest_of(f"{issuer}\n{subject}")
