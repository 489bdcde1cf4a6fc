from django.urls import URLPattern, path

from workbench.teaching import api

page_routes: list[URLPattern] = []

api_routes = [
    path("queries/<int:query>/labels/", api.Labels.as_view(), name="labels"),
]
