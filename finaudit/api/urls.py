from importlib import import_module
from pkgutil import iter_modules

from django.urls import include, path

from finaudit.api import schema, v1
from finaudit.api.operations import ROUTES
from finaudit.api.tokens import views as tokens
from finaudit.api.webhooks import views as webhooks

for module in iter_modules(v1.__path__):
    import_module(f"{v1.__name__}.{module.name}")

app_name = "api"
urlpatterns = [
    path("profile/tokens/", tokens.tokens, name="tokens"),
    path("profile/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke"),
    path("service-accounts/", tokens.service_accounts, name="service-accounts"),
    path("service-accounts/<int:account_id>/", tokens.tokens, name="service-account"),
    path("portfolios/<int:portfolio_id>/settings/webhooks/", webhooks.webhooks, name="webhooks"),
    path("webhooks/<int:webhook_id>/delete/", webhooks.delete, name="webhook-delete"),
    path("webhooks/<int:webhook_id>/switch/", webhooks.switch, name="webhook-switch"),
    path("deliveries/<int:delivery_id>/replay/", webhooks.replay, name="delivery-replay"),
    path("api/v1/schema/", schema.openapi, name="schema"),
    path("api/v1/docs/", schema.reference, name="docs"),
    path("api/v1/", include(([schema.url_for(*route) for route in ROUTES.items()], "v1"))),
    path("api/v1/<path:rest>", schema.no_such_route, name="no-such-route"),
]
