from django.urls import path

from workbench.tables import api, pages

page_routes = [
    path("projects/<str:project>/imagery/tables/", pages.tables, name="tables"),
    path("tables/<int:table>/", pages.table, name="table"),
    path("tables/<int:table>/remove/", pages.remove, name="remove-table"),
    path("tables/<int:table>/chips/", pages.chips, name="table-chips"),
]

api_routes = [
    path("projects/<str:project>/tables/", api.Tables.as_view(), name="tables"),
    path("tables/<int:table>/", api.OneTable.as_view(), name="table"),
    path("tables/<int:table>/chips/", api.TableChips.as_view(), name="table-chips"),
]
