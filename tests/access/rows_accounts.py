from finaudit.accounts import links
from finaudit.accounts.models import User
from tests.access.table import ADMINISTRATOR, PUBLIC, SIGNED_IN, Row
from tests.support import PASSWORD


def build(world):
    for user in (world.viewer, world.auditor, world.manager, world.outsider, world.administrator):
        user.set_password(PASSWORD)  # without one, there is nothing to confirm on a page that asks again
        user.save()
    colleague = User.objects.create_user("colleague@example.com")
    world.ids["user_id"] = colleague.pk
    world.ids["secret"] = links.issue(colleague, links.RESET_LASTS).split("/")[-2]
    world.ids["leaver_id"] = User.objects.create_user("leaver@example.com", is_active=False).pk
    world.ids["deputy_id"] = User.objects.create_user("deputy@example.com", is_administrator=True).pk
    world.ids["provider_id"] = "sso"


ROWS = [
    Row("accounts:profile", get=SIGNED_IN, post=SIGNED_IN),
    Row("accounts:link", get=PUBLIC, post=PUBLIC),
    Row("accounts:users", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("accounts:policy", post=ADMINISTRATOR),
    Row("accounts:issue-link", post=ADMINISTRATOR),
    Row("accounts:deactivate", post=ADMINISTRATOR),
    Row("accounts:reactivate", post=ADMINISTRATOR, args={"user_id": "leaver_id"}),
    Row("accounts:promote", post=ADMINISTRATOR),
    Row("accounts:demote", post=ADMINISTRATOR, args={"user_id": "deputy_id"}),
    Row("accounts:remove-totp", post=ADMINISTRATOR),
    Row("accounts:unlink", post=ADMINISTRATOR),
    Row("accounts:correct-email", post=ADMINISTRATOR, data={"email": "corrected@example.com"}),
    Row("portfolios:hand-over", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("portfolios:hand-over-from", get=ADMINISTRATOR, post=ADMINISTRATOR),
    Row("account_login", get=PUBLIC, post=PUBLIC),
    Row("account_logout", get=PUBLIC),
    Row("account_inactive", get=PUBLIC),
    Row("account_reauthenticate", get=SIGNED_IN),
    Row("account_change_password", get=SIGNED_IN),
    Row("account_set_password", get=SIGNED_IN),
    Row("account_reset_password", get=PUBLIC, post=PUBLIC),
    Row("mfa_index", get=SIGNED_IN),
    Row("mfa_authenticate", get=PUBLIC),
    Row("mfa_reauthenticate", get=SIGNED_IN),
    Row("mfa_activate_totp", get=SIGNED_IN),
    # The table's users have no authenticator, and no provider is connected.
    Row("mfa_deactivate_totp", get=SIGNED_IN, status=404),
    Row("mfa_view_recovery_codes", get=SIGNED_IN, status=404),
    Row("mfa_generate_recovery_codes", get=SIGNED_IN),
    Row("mfa_download_recovery_codes", get=SIGNED_IN, status=404),
    Row("socialaccount_login_cancelled", get=PUBLIC),
    Row("openid_connect_login", get=PUBLIC, status=404),
    Row("openid_connect_callback", get=PUBLIC, status=404),
]
