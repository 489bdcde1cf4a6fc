from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for, projects_of, role_of
from workbench.projects.changes import changes_for
from workbench.projects.credentials import make_token, spend_link, tokens_of
from workbench.projects.members import invite, member_for, remove_member, reset_password, set_role
from workbench.projects.models import Project, Role
from workbench.projects.serializers import MemberInput, RoleInput, TokenInput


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
    if request.method != "POST":
        return _people(request, found)

    added, link = invite(project=found, **validated(MemberInput, request.POST))
    return _people(request, found, added=added, link=link)


@require_POST
def member(request: HttpRequest, member: int) -> HttpResponse:
    found = member_for(request, member)
    if "reset" in request.POST:
        return _people(request, found.project, added=found, link=reset_password(found, admin=person_of(request)))

    if "remove" in request.POST:
        remove_member(found)
    else:
        set_role(found, **validated(RoleInput, request.POST))
    # They may just have given up their own way to the settings.
    return redirect("home") if found.person == request.user else redirect("settings", found.project.name)


def changes(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    page = newest_first(request, changes_for(person_of(request), found), 100)
    return render(request, "projects/changes.html", {"project": found, "page": page})


def _people(request: HttpRequest, project: Project, **more: object) -> HttpResponse:
    members = project.members.filter(person__is_owner=False).select_related("person").order_by("person__name")
    context = {"project": project, "members": members, "roles": Role.choices, **more}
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
        return render(request, "projects/account.html", {"form": form, "tokens": tokens_of(person).order_by("id")})

    form.save()
    update_session_auth_hash(request, person)
    request.session.pop("came_by_link", None)
    messages.success(request, "Your password is saved.")
    return redirect("home")


@require_POST
def new_token(request: HttpRequest) -> HttpResponse:
    token = make_token(person_of(request), **validated(TokenInput, request.POST))
    return render(request, "projects/token.html", {"token": token})


@require_POST
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    get_object_or_404(tokens_of(person_of(request)), id=token).delete()
    return redirect("account")
