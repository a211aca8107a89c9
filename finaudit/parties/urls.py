from django.urls import path

from finaudit.parties import views

app_name = "parties"
urlpatterns = [
    path("entities/<int:entity_id>/parties/", views.entity_lists, name="entity"),
    path("party-lists/<int:party_list_id>/", views.ranking, name="list"),
    path("party-lists/<int:party_list_id>/ageing/", views.ageing, name="ageing"),
    path("party-lists/<int:party_list_id>/again/", views.again, name="again"),
    path("party-lists/<int:party_list_id>/discard/", views.discard, name="discard"),
    path("party-lists/<int:party_list_id>/samples/new/", views.sample, name="sample"),
    path("party-lists/<int:party_list_id>/misstatement/", views.misstatement, name="difference"),
    path("party-lists/<int:party_list_id>/parties/<int:rank>/", views.party, name="party"),
    path(
        "party-lists/<int:party_list_id>/parties/<int:rank>/misstatement/",
        views.misstatement,
        name="misstatement",
    ),
]
