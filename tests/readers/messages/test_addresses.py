from email.headerregistry import Address
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finaudit.readers.messages.addresses import addresses_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"ceo@x.org" <thief@y.org>', ["thief@y.org"]),
        ("ceo@x.org <thief@y.org>", ["thief@y.org"]),
        ("a@x.org (Ann), 'b@x.org'", ["a@x.org", "b@x.org"]),
        ("['a@x.org', 'o'neil@x.org']", ["a@x.org", "o'neil@x.org"]),
        ("Team: a@x.org b@x.org;", ["a@x.org", "b@x.org"]),
        ("Lee, Ann [mailto:a@x.org]", ["a@x.org"]),
        ("/O=Firm/CN=Recipients/CN=ALee", ["/o=firm/cn=recipients/cn=alee"]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_addresses_lose_their_display_names(text, expected):
    assert addresses_in(text) == expected


@settings(max_examples=40)
@given(st.text(st.characters(categories=["L", "P", "Zs"]), max_size=40))
def test_any_display_name_that_the_standard_library_writes_is_dropped(name):
    message = EmailMessage()
    message["To"] = [Address(name, "ann", "x.org"), Address("", "bo", "x.org")]
    assert addresses_in(" ".join(message.as_string().split())[4:]) == ["ann@x.org", "bo@x.org"]
