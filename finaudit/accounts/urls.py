from django.urls import path

from finaudit.accounts import administration, views

app_name = "accounts"
urlpatterns = [
    path("profile/", views.profile, name="profile"),
    path("accounts/link/<slug:secret>/", views.use_link, name="link"),
    path("users/", administration.users, name="users"),
    path("users/policy/", administration.policy, name="policy"),
    path("users/<int:user_id>/link/", administration.issue_link, name="issue-link"),
    path("users/<int:user_id>/deactivate/", administration.set_active, {"active": False}, "deactivate"),
    path("users/<int:user_id>/reactivate/", administration.set_active, {"active": True}, "reactivate"),
    path(
        "users/<int:user_id>/promote/", administration.set_administrator, {"administrator": True}, "promote"
    ),
    path("users/<int:user_id>/demote/", administration.set_administrator, {"administrator": False}, "demote"),
    path("users/<int:user_id>/remove-totp/", administration.remove_totp, name="remove-totp"),
    path("users/<int:user_id>/unlink/", administration.unlink_identity, name="unlink"),
    path("users/<int:user_id>/email/", administration.correct_email, name="correct-email"),
]
