from django.contrib.auth.views import LogoutView
from django.urls import path

from workbench.projects import api, languages, pages
from workbench.projects.signing_in import SignIn

page_routes = [
    path("", pages.home, name="home"),
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/<str:secret>/", pages.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("language/", languages.switch, name="language"),
    path("translations.js", languages.script_catalogue, name="translations"),
    path("account/", pages.account, name="account"),
    path("account/token/", pages.new_token, name="new-token"),
    path("projects/", pages.project_list, name="projects"),
    path("projects/<str:project>/", pages.project_home, name="project"),
    path("projects/<str:project>/settings/", pages.project_settings, name="settings"),
    path("projects/<str:project>/settings/changes/", pages.changes, name="changes"),
    path("members/<int:member>/", pages.member, name="member"),
    path("account/tokens/<int:token>/revoke/", pages.revoke_token, name="revoke-token"),
]

api_routes = [
    path("me/", api.Me.as_view(), name="me"),
    path("tokens/", api.Tokens.as_view(), name="tokens"),
    path("tokens/<int:token>/", api.OneToken.as_view(), name="token"),
    path("members/<int:member>/", api.OneMember.as_view(), name="member"),
    path("members/<int:member>/reset/", api.Reset.as_view(), name="reset"),
    path("projects/<str:project>/changes/", api.Changes.as_view(), name="changes"),
    path("projects/", api.Projects.as_view(), name="projects"),
    path("projects/<str:project>/members/", api.Members.as_view(), name="members"),
]
