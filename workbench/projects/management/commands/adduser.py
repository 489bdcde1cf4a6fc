from typing import Any

from django.core.management import CommandParser
from django.db import transaction
from django.utils.translation import gettext_noop

from workbench.commands import TerrasiftCommand
from workbench.projects.changes import log_change
from workbench.projects.credentials import make_link, make_token
from workbench.projects.members import add_member
from workbench.projects.models import Role
from workbench.projects.projects import existing_or_new, find_project


class Command(TerrasiftCommand):
    help = "Adds a person to a project, or changes their role, and prints a one-time sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="made if it is new")
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, type=str.lower, required=True)
        parser.add_argument("--token", action="store_true", help="also print an API token, as the last line")

    @transaction.atomic
    def handle(self, *, project: str, name: str, role: str, token: bool, **options: Any) -> None:
        is_new = find_project(project) is None
        member = add_member(project=existing_or_new(name=project), name=name, role=role)
        if is_new:
            self.tell(f"Made a new project, {project}.")

        self.stdout.write(make_link(member.person))
        log_change(member.project_id, gettext_noop("Made a sign-in link for %(name)s."), name=member.person.name)
        if token:
            log_change(member.project_id, gettext_noop("Made a token for %(name)s."), name=member.person.name)
            self.stdout.write(make_token(member.person, "adduser"))
