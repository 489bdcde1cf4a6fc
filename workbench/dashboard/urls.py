from django.urls import path

from workbench.dashboard import api, pages

page_routes = [path("projects/<str:project>/dashboard/", pages.dashboard, name="dashboard")]

api_routes = [
    path("projects/<str:project>/dashboard/", api.Dashboard.as_view(), name="dashboard"),
    path("projects/<str:project>/dashboard/<str:sheet>.csv", api.Sheet.as_view(), name="dashboard-table"),
]
