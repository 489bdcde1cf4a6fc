from django.urls import path

from workbench.reports import api, pages

page_routes = [
    path("projects/<str:project>/reports/", pages.reports, name="reports"),
    path("reports/<int:report>/", pages.report, name="report"),
    path("reports/<int:report>/remove/", pages.remove_report, name="remove-report"),
]

api_routes = [
    path("projects/<str:project>/reports/", api.Reports.as_view(), name="reports"),
    path("reports/<int:report>/", api.OneReport.as_view(), name="report"),
]
