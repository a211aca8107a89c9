from django.urls import path

from finaudit.operations import views

app_name = "operations"
urlpatterns = [
    path("status/", views.status, name="status"),
    path("status/measure/", views.measure, name="measure"),
]
