from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.projects.access import require
from workbench.projects.models import Role
from workbench.tables.models import Table


def table_for(request: HttpRequest, table_id: int) -> Table:
    table = get_object_or_404(Table, id=table_id)
    require(request, table.project_id, Role.ADMIN)
    return table
