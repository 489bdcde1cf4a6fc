from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from workbench.inputs import validated
from workbench.projects.access import person_of, project_for, projects_of, role_of
from workbench.projects.credentials import make_token, spend_link
from workbench.projects.members import invite
from workbench.projects.models import Role
from workbench.projects.serializers import MemberInput


def home(request: HttpRequest) -> HttpResponse:
    projects = list(projects_of(person_of(request))[:2])
    return redirect("project", projects[0].name) if len(projects) == 1 else redirect("projects")


def project_list(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/list.html", {"projects": projects_of(person_of(request)).order_by("-id")})


def project_home(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ANNOTATOR)
    is_annotator = role_of(person_of(request), found.id) == Role.ANNOTATOR
    return redirect("queries" if is_annotator else "search", found.name)


def project_settings(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    added, link = None, None
    if request.method == "POST":
        added, link = invite(project=found, **validated(MemberInput, request.POST))

    members = found.members.select_related("person").order_by("person__name")
    context = {"project": found, "members": members, "roles": Role.choices, "added": added, "link": link}
    return render(request, "projects/settings.html", context)


@login_not_required
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """The page posts itself, so that a chat program's preview of the link does not spend it."""
    if request.method != "POST":
        return render(request, "projects/link.html")

    login(request, spend_link(secret))
    request.session["came_by_link"] = True
    return redirect("home")


def account(request: HttpRequest) -> HttpResponse:
    person = person_of(request)
    # A link is how someone who has forgotten their password gets back in.
    needs_old = person.has_usable_password() and not request.session.get("came_by_link")
    form = (PasswordChangeForm if needs_old else SetPasswordForm)(person, request.POST or None, label_suffix="")
    if not form.is_valid():
        return render(request, "projects/account.html", {"form": form})

    form.save()
    update_session_auth_hash(request, person)
    request.session.pop("came_by_link", None)
    messages.success(request, "Your password is saved.")
    return redirect("home")


@require_POST
def new_token(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/token.html", {"token": make_token(person_of(request))})
