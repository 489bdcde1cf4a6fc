from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from retrieval.phrases import key_of
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.thesaurus.entries import change_entry, entry_for, import_entries, remove_entry
from workbench.thesaurus.lookup import read_circumstances, reader_of
from workbench.thesaurus.serializers import EntryInput, GlossaryInput

ENTRIES_SHOWN = 100


def thesaurus(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    if request.method == "POST":
        done = import_entries(found, **validated(GlossaryInput, request.FILES))
        counts = {"added": f"{done.added:,}", "extended": f"{done.extended:,}"}
        messages.success(
            request, gettext("Terms added: %(added)s. Terms that gained something: %(extended)s.") % counts
        )
        return redirect("thesaurus", found.name)

    entries = list(found.entries.order_by("-id"))
    if sought := key_of(request.GET.get("find", "")):
        entries = [entry for entry in entries if any(sought in key_of(word) for word in entry.plain.words)]

    page, reader = Paginator(entries, ENTRIES_SHOWN).get_page(request.GET.get("page")), reader_of(found.id)
    rows = [(entry, not entry.circumstances or read_circumstances(reader, entry.circumstances)) for entry in page]
    return render(request, "thesaurus/thesaurus.html", {"project": found, "page": page, "rows": rows})


@require_POST
def entry(request: HttpRequest, entry: int) -> HttpResponse:
    found = entry_for(request, entry)
    if "remove" in request.POST:
        remove_entry(found)
        messages.success(request, gettext("%(name)s is removed.") % {"name": found.term})
    else:
        change_entry(found, **validated(EntryInput, request.POST.dict()))
        messages.success(request, gettext("%(name)s is saved.") % {"name": found.term})
    return redirect(reverse("thesaurus", args=[found.project.name], query=request.GET))
