import base64
import errno
import time

import pytest
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core.cache import cache
from django.db import connection
from django.test import Client

from finaudit.accounts import services
from finaudit.accounts.models import User
from finaudit.trail.models import Event
from tests.support import PASSWORD

ACTIVATE, AUTHENTICATE = "/accounts/2fa/totp/activate/", "/accounts/2fa/authenticate/"


def code(secret):
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time() + 30).decode()


def set_up(client):
    secret = client.get(ACTIVATE).context["form"].secret
    page = client.post(ACTIVATE, {"code": code(secret)}, follow=True)
    return secret, page.context["unused_codes"]


@pytest.fixture
def protected(auditor, sign_in):
    return set_up(sign_in(auditor.email).client)


def test_a_password_alone_is_not_enough_and_each_code_works_once(protected, auditor, sign_in, signed_in):
    secret, recovery_codes = protected
    for each in (code(secret), recovery_codes[0]):
        outcomes = []
        for _ in range(2):
            client = sign_in(auditor.email).client
            client.post(AUTHENTICATE, {"code": each})
            outcomes.append(signed_in(client))
        assert outcomes == [True, False]


def test_secrets_are_encrypted_in_the_database(protected):
    assert protected[0] not in str(list(Authenticator.objects.values("data")))


def test_a_password_link_does_not_skip_the_second_step(protected, auditor, administrator, signed_in):
    link, new = services.issue_password_link(user=administrator, member=auditor), "vouch the sample twice"
    response = Client().post(link, {"name": "Auditor", "password": new, "password_again": new})
    assert response.url == AUTHENTICATE
    assert not signed_in(response.client)


def test_when_required_nothing_opens_until_it_is_set_up(auditor, administrator, client_for, sign_in):
    client = sign_in(auditor.email).client
    client_for(administrator).post("/users/policy/", {"totp_required": "on"})
    assert client.get("/").url == ACTIVATE
    set_up(client)
    assert client.get("/profile/").status_code == 200
    client.post("/accounts/2fa/totp/deactivate/")
    assert Authenticator.objects.filter(type="totp").exists()


def test_a_user_of_single_sign_on_can_set_it_up_without_a_password(auditor, client_for):
    auditor.set_unusable_password()
    auditor.save()
    client = client_for(auditor)
    client.post(ACTIVATE, {"code": code(client.get(ACTIVATE).context["form"].secret)})
    assert Authenticator.objects.filter(user=auditor).count() == 2


def test_an_older_session_must_give_the_password_first(auditor, client_for):
    assert client_for(auditor).get(ACTIVATE).url.startswith("/accounts/reauthenticate/")


def test_an_administrator_removes_a_lost_authenticator(protected, auditor, administrator, sign_in):
    services.remove_totp(user=administrator, member=auditor)
    assert sign_in(auditor.email).url == "/"


@pytest.mark.parametrize(
    ("page", "action"),
    [
        (ACTIVATE, "user.totp_added"),
        ("/accounts/2fa/totp/deactivate/", "user.totp_removed"),
        ("/accounts/2fa/recovery-codes/generate/", "user.codes_replaced"),
        ("/accounts/password/change/", "user.password_set"),
    ],
)
def test_credentials_change_together_with_their_event_or_not_at_all(
    transactional_db, auditor, sign_in, page, action
):
    client, new = sign_in(auditor.email).client, "vouch the sample twice"
    secret = client.get(ACTIVATE).context["form"].secret if page == ACTIVATE else set_up(client)[0]
    form = {"code": code(secret), "oldpassword": PASSWORD, "password1": new, "password2": new}

    def credentials():
        return [*Authenticator.objects.values("data"), *User.objects.values("password")]

    def full_disk(execute, sql, *rest):
        if sql.startswith('INSERT INTO "trail_event"'):
            raise OSError(errno.ENOSPC, "No space left on device")
        return execute(sql, *rest)

    before = credentials()
    with connection.execute_wrapper(full_disk), pytest.raises(OSError, match="No space"):
        client.post(page, form)
    assert credentials() == before
    cache.clear()  # it remembers the code as used
    client.post(page, form)
    assert (credentials() != before, Event.objects.filter(action=action).count()) == (True, 1)
