"""OpenID Connect in Chromium, against a provider on loopback."""

from importlib import import_module

import pytest
import requests
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from finaudit.accounts.models import User
from tests.support.servers import free_port


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    monkeypatch.setenv("NO_PROXY", "localhost,127.0.0.1")
    with run_server_in_thread() as server:
        url = f"http://localhost:{server.server_port}"
        connect(settings, url)
        yield url


def connect(settings, url):
    app = settings.OIDC_APP | {"client_id": "finaudit", "secret": "secret"}
    app["settings"] = app["settings"] | {"server_url": url}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app]}}


@pytest.fixture
def sign_on(live_server, provider, new_page):
    def sign_on(subject, provider=provider, **claims):
        requests.put(f"{provider}/users/{subject}", json=claims).raise_for_status()
        page = new_page(live_server.url)
        page.route("https://**/*", lambda route: route.fulfill(body=""))  # the provider's stylesheet
        page.goto("/")
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.locator("input[name=sub]").fill(subject)
        page.locator("input[name=sub]").press("Enter")
        page.wait_for_url(f"{live_server.url}/**")
        return page

    return sign_on


def test_identities_get_in_only_as_far_as_they_are_granted(sign_on, portfolio, auditor):
    trail = f"/portfolios/{portfolio.pk}/trail/"
    newcomer = sign_on("1", email="New@example.com", email_verified=True, name="Newcomer")
    expect(newcomer.locator(".account")).to_have_text("Newcomer")
    assert newcomer.goto(trail).status == 404
    assert not User.objects.get(email="new@example.com").is_administrator

    unconfirmed = sign_on("2", email=auditor.email, email_verified=False)
    expect(unconfirmed.get_by_text("did not confirm your email address")).to_be_visible()

    member = sign_on("3", email=auditor.email, email_verified=True)
    assert (member.goto(trail).status, member.title()[:5]) == (200, "Trail")

    namesake = sign_on("4", email=auditor.email, email_verified=True)
    expect(namesake.get_by_text("account of another identity")).to_be_visible()

    User.objects.filter(pk=auditor.pk).update(is_active=False)
    expect(sign_on("3", email=auditor.email).get_by_text("This account is deactivated")).to_be_visible()


def test_the_same_subject_at_another_issuer_is_another_person(
    sign_on, settings, auditor, administrator, client_for
):
    first = sign_on("1", email=auditor.email, email_verified=True)
    with run_server_in_thread() as server:
        connect(settings, other := f"http://localhost:{server.server_port}")
        stranger = sign_on("1", other, email="other@example.com", email_verified=True, name="Other")
        expect(stranger.locator(".account")).to_have_text("Other")

        moved = sign_on("7", other, email=auditor.email, email_verified=True)
        expect(moved.get_by_text("ask an administrator to unlink it")).to_be_visible()
        client_for(administrator).post(f"/users/{auditor.pk}/unlink/")
        moved = sign_on("7", other, email=auditor.email, email_verified=True)
        expect(moved.locator(".account")).to_have_text(str(auditor))
    first.goto("/profile/")
    assert "/accounts/login/" in first.url


def test_an_identity_stored_by_subject_alone_still_signs_in(sign_on, provider, auditor):
    answer = {"id_token": {"iss": provider, "sub": "5"}}
    SocialAccount.objects.create(user=auditor, provider="sso", uid="5", extra_data=answer)
    import_module("finaudit.accounts.migrations.0002_identities_by_issuer").key_by_issuer(apps, None)
    expect(sign_on("5", email="renamed@example.com").locator(".account")).to_have_text(str(auditor))


def test_a_provider_that_is_down_gets_a_page_that_says_so(db, client, settings):
    connect(settings, f"http://127.0.0.1:{free_port()}")
    assert "cannot be reached" in client.get("/accounts/oidc/sso/login/").text
