from django.urls import path

from workbench.audits import api, pages

page_routes = [path("queries/<int:query>/outlook/", pages.panel, name="outlook")]

api_routes = [
    path("queries/<int:query>/outlook/", api.QueryOutlook.as_view(), name="outlook"),
    path("queries/<int:query>/audits/", api.Audits.as_view(), name="audits"),
    path("audits/<int:audit>/", api.OneAudit.as_view(), name="audit"),
    path("audits/<int:audit>/finish/", api.Finish.as_view(), name="finish-audit"),
    path("audits/<int:audit>/cancel/", api.Cancel.as_view(), name="cancel-audit"),
]
