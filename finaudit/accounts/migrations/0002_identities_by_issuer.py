from typing import Any

from django.db import migrations

from finaudit.accounts.identities import identity_key, issuer_in


def key_by_issuer(apps: Any, schema_editor: Any) -> None:
    for identity in apps.get_model("socialaccount", "SocialAccount").objects.all():
        key = identity_key(issuer_in(identity.extra_data), identity.uid)
        type(identity).objects.filter(pk=identity.pk).update(uid=key)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("socialaccount", "0006_alter_socialaccount_extra_data")]
    operations = [migrations.RunPython(key_by_issuer)]
