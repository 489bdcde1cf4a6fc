from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from workbench.projects import api, pages

page_routes = [
    path("", pages.home, name="home"),
    path("sign-in/", LoginView.as_view(template_name="projects/sign_in.html"), name="sign-in"),
    path("sign-in/<str:secret>/", pages.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", pages.account, name="account"),
    path("account/token/", pages.new_token, name="new-token"),
    path("projects/", pages.project_list, name="projects"),
    path("projects/<str:project>/", pages.project_home, name="project"),
    path("projects/<str:project>/settings/", pages.project_settings, name="settings"),
]

api_routes = [
    path("projects/", api.Projects.as_view(), name="projects"),
    path("projects/<str:project>/members/", api.Members.as_view(), name="members"),
]
