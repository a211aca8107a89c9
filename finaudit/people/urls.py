from django.urls import include, path

from finaudit.people.views import messages, people

app_name = "people"

of_portfolio = [
    path("", people.network, name="network"),
    path("messages/", messages.imports, name="messages"),
    path("messages/purge/", messages.purge, name="purge"),
    path("people/", messages.make_people, name="make-people"),
    path("addresses/", messages.addresses, name="addresses"),
]

urlpatterns = [
    path("portfolios/<int:portfolio_id>/network/", include(of_portfolio)),
    path("entities/<int:entity_id>/pay-and-mail/", people.person, name="entity"),
]
