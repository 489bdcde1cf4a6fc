"""Finds captions."""

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.captions.models import Caption, ReviewState
from workbench.projects.access import require
from workbench.projects.models import Project, Role
from workbench.search.captions import with_words


def captions_in(
    project: Project, *, show: str, words: str, author: str, language: str, model: str, item: int | None
) -> QuerySet[Caption]:
    exact = {"review_state": show, "author__name__iexact": author, "language__iexact": language, "item": item}
    exact |= {"model": model}
    captions = project.captions.filter(**{field: value for field, value in exact.items() if value})
    if words:
        captions = captions.filter(with_words(words) | Q(item__name__icontains=words))
    return captions.select_related("item__chip__scene", "author")


def counts_by_state(project_id: int) -> dict[ReviewState, int]:
    counts = dict(Caption.objects.filter(project_id=project_id).values_list("review_state").annotate(Count("id")))
    return {state: counts.get(state, 0) for state in ReviewState}


def caption_for(request: HttpRequest, caption_id: int, needed: Role) -> Caption:
    caption = get_object_or_404(Caption, id=caption_id)
    require(request, caption.project_id, needed)
    return caption
