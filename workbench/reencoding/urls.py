from django.urls import path

from workbench.reencoding import api, pages

page_routes = [path("projects/<str:project>/settings/encoder/", pages.encoder, name="encoder")]

api_routes = [
    path("projects/<str:project>/encoder/", api.Encoder.as_view(), name="encoder"),
    path("projects/<str:project>/encoder/student/", api.Student.as_view(), name="student"),
]
