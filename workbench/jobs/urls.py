from django.urls import URLPattern, path

from workbench.jobs import api

page_routes: list[URLPattern] = []

api_routes = [
    path("projects/<str:project>/jobs/", api.Jobs.as_view(), name="jobs"),
    path("jobs/<int:job>/", api.OneJob.as_view(), name="job"),
    path("jobs/<int:job>/cancel/", api.Cancel.as_view(), name="cancel"),
    path("jobs/<int:job>/retry/", api.Retry.as_view(), name="retry"),
]
