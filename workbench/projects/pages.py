from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for, projects_of, role_of
from workbench.projects.changes import changes_for
from workbench.projects.credentials import LINK_LIFETIME, link_with, make_token, site_address, spend_link, tokens_of
from workbench.projects.members import (
    invite,
    may_reset,
    member_for,
    member_named,
    members_of,
    remove_member,
    reset_password,
    set_role,
)
from workbench.projects.models import ROLE_WORDS, Member, Project, Role
from workbench.projects.serializers import MemberInput, RoleInput, TokenInput
from workbench.wording import translated

LOOPBACK = ("127.0.0.1", "localhost", "::1")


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

    asked = validated(MemberInput, request.POST)
    # The form's first role is the lowest, so adding someone again would demote them unawares.
    if known := member_named(found, asked["name"]):
        raise Refusal(_("%(name)s is in this project already.", name=known.person.name))

    added, link = invite(project=found, **asked)
    if link:
        return _people(request, found, added=added, link=link)

    _tell_role(request, gettext_noop("%(name)s already has an account, and is now an %(role)s here."), added)
    return redirect("settings", found.name)


@require_POST
def member(request: HttpRequest, member: int) -> HttpResponse:
    found = member_for(request, member)
    if "reset" in request.POST:
        return _people(request, found.project, added=found, link=reset_password(found, admin=person_of(request)))

    if "remove" in request.POST:
        remove_member(found)
        messages.success(request, gettext("Removed %(name)s from the project.") % {"name": found.person.name})
    else:
        set_role(found, **validated(RoleInput, request.POST))
        _tell_role(request, gettext_noop("%(name)s is now an %(role)s."), found)
    # They may just have given up their own way to the settings.
    return redirect("home") if found.person == request.user else redirect("settings", found.project.name)


def changes(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    page = newest_first(request, changes_for(person_of(request), found), 100)
    return render(request, "projects/changes.html", {"project": found, "page": page})


def _people(request: HttpRequest, project: Project, **more: object) -> HttpResponse:
    context = {
        "project": project,
        "members": [(one, may_reset(person_of(request), one)) for one in members_of(project)],
        "roles": Role.choices,
        "oldest_link": timezone.now() - LINK_LIFETIME,
        "is_local": urlsplit(site_address()).hostname in LOOPBACK,
    }
    return render(request, "projects/settings.html", context | more)


def _tell_role(request: HttpRequest, pattern: str, member: Member) -> None:
    messages.success(request, translated(_(pattern, name=member.person.name, role=ROLE_WORDS[member.role])))


@login_not_required
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """The page posts itself, so that a chat program's preview of the link does not spend it."""
    if request.method == "POST":
        login(request, spend_link(secret))
        request.session["came_by_link"] = True
        return redirect("account" if request.GET.get("then") == "password" else "home")

    if not request.user.is_authenticated:
        return render(request, "projects/link.html")

    # People come back by the link in their chat, and admins try the link that they are about to send.
    link = link_with(secret)
    if link is None:
        messages.info(request, gettext("That link no longer works, but you are still signed in."))
        return redirect("home")
    return render(request, "projects/link.html", {"other": None if link.person == request.user else link.person})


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
    messages.success(request, gettext("Your password is saved."))
    return redirect("home")


@require_POST
def new_token(request: HttpRequest) -> HttpResponse:
    token = make_token(person_of(request), **validated(TokenInput, request.POST))
    return render(request, "projects/token.html", {"token": token})


@require_POST
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    get_object_or_404(tokens_of(person_of(request)), id=token).delete()
    messages.success(request, gettext("The token is revoked."))
    return redirect("account")
