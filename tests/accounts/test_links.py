import re
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import timezone

from finaudit.accounts import links, services
from finaudit.accounts.models import Link, User
from finaudit.errors import Conflict, UserError
from finaudit.trail.models import Event
from tests.support.threads import at_once

pytestmark = pytest.mark.django_db

NEW = "correct vouched battery"


def use(link, password=NEW, **fields):
    form = {"name": "Ann", "email": "Ann@Example.com", "password": password, "password_again": password}
    return Client().post(link, form | fields)


def test_the_first_link_creates_the_administrator_once(signed_in):
    earlier, link = links.first_administrator_link(), links.first_administrator_link()
    assert signed_in(use(link).client)
    assert User.objects.filter(email="ann@example.com", is_administrator=True).exists()
    assert [use(each, email="eve@example.com").status_code for each in (link, earlier)] == [404, 404]
    assert links.first_administrator_link() is None


def test_two_people_with_first_links_make_one_administrator(transactional_db):
    found = [links.find(links.first_administrator_link().split("/")[-2]) for _ in range(2)]

    def redeem(index):
        with suppress(Conflict):
            links.redeem(link=found[index], password=NEW, name="Ann", email=f"{index}@example.com")

    at_once(2, redeem)
    assert User.objects.count() == 1


def test_nobody_signs_up_uninvited(client):
    assert client.get("/accounts/signup/").status_code == 404


def test_an_invited_colleague_chooses_a_password_but_not_an_address(administrator, client_for, sign_in):
    link = client_for(administrator).post("/users/", {"email": "Bo@example.com"}).context["link"]
    use(link, email="someone-else@example.com")
    assert sign_in("BO@example.com", NEW).status_code == 302
    assert not User.objects.get(email="bo@example.com").is_administrator
    assert use(link).status_code == 404


def test_an_address_is_invited_once(administrator, auditor, client_for):
    response = client_for(administrator).post("/users/", {"email": "AUDITOR@example.com"})
    assert "already has an account" in response.text


def test_a_links_secret_is_stored_nowhere(administrator):
    _, link = services.invite(user=administrator, email="bo@example.com")
    assert link.split("/")[-2] not in str([*Link.objects.values(), *Event.objects.values()])


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"password": "short words"}, "too short"),
        ({"password": "password1234"}, "too common"),
        ({"password_again": "something else again"}, "differ"),
    ],
)
def test_a_poor_password_is_refused_and_the_link_lives_on(fields, sentence):
    link = links.first_administrator_link()
    assert sentence in use(link, **fields).text
    assert use(link).status_code == 302


def test_a_link_expires(administrator):
    _, link = services.invite(user=administrator, email="bo@example.com")
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert use(link).status_code == 404


def test_a_reset_ends_old_sessions_and_old_links(administrator, auditor, client_for, signed_in):
    session = client_for(auditor)
    old, new = (services.issue_password_link(user=administrator, member=auditor) for _ in range(2))
    assert [use(old).status_code, use(new).status_code] == [404, 302]
    assert not signed_in(session)


def test_without_a_mail_server_the_page_says_whom_to_ask(client):
    assert "Ask your administrator" in client.get("/accounts/password/reset/").text


def test_with_a_mail_server_only_password_users_get_a_link(client, auditor, settings, run_jobs, mailoutbox):
    settings.EMAIL_HOST = "127.0.0.1"
    User.objects.create_user("single-sign-on@example.com")
    for email in ["nobody@example.com", "single-sign-on@example.com", auditor.email]:
        assert client.post("/accounts/password/reset/", {"email": email}).status_code == 302
    run_jobs()
    [mail] = mailoutbox
    assert mail.to == [auditor.email]
    assert use(re.search(r"http\S+", mail.body)[0]).status_code == 302


def test_recovery_lets_a_deactivated_and_throttled_administrator_in(administrator, sign_in):
    for _ in range(6):
        sign_in(administrator.email, "wrong")
    User.objects.update(is_active=False)
    use(services.recover(email=administrator.email.upper()))
    assert sign_in(administrator.email, NEW).url == "/"
    with pytest.raises(UserError, match=administrator.email):
        services.recover(email="typo@example.com")


def test_a_new_password_lifts_the_lock_out(auditor, sign_in, signed_in):
    for _ in range(6):
        refused = sign_in(auditor.email, "wrong")
    assert "Too many failed attempts" in refused.text
    use(services.issue_password_link(user=None, member=auditor))
    assert signed_in(sign_in(auditor.email, NEW).client)


def test_a_corrected_address_replaces_the_old_one_and_its_links(
    administrator, client_for, sign_in, signed_in
):
    member, first = services.invite(user=administrator, email="ann@exampel.com")
    use(first)
    misdirected = services.issue_password_link(user=administrator, member=member)
    correct = partial(client_for(administrator).post, f"/users/{member.pk}/email/")
    assert correct({"email": administrator.email.upper()}).status_code == 409
    assert correct({"email": "Ann@Example.com"}).status_code == 302
    assert use(misdirected).status_code == 404
    assert [signed_in(sign_in(each, NEW).client) for each in ("ann@exampel.com", "ann@example.com")] == [
        False,
        True,
    ]
    assert Event.objects.get(action="user.email_corrected").before == {"email": "ann@exampel.com"}
