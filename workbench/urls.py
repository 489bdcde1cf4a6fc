from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from workbench.annotation import urls as annotation
from workbench.assigning import urls as assigning
from workbench.audits import urls as audits
from workbench.captioning import urls as captioning
from workbench.captions import urls as captions
from workbench.catalog import urls as catalog
from workbench.changemaps import urls as changemaps
from workbench.classes import urls as classes
from workbench.dashboard import urls as dashboard
from workbench.exports import urls as exports
from workbench.imports import urls as imports
from workbench.jobs import urls as jobs
from workbench.maps import urls as maps
from workbench.operations import urls as operations
from workbench.pairs import urls as pairs
from workbench.projects import urls as projects
from workbench.proposals import urls as proposals
from workbench.reencoding import urls as reencoding
from workbench.reports import urls as reports
from workbench.review import urls as review
from workbench.scales import urls as scales
from workbench.search import urls as search
from workbench.tables import urls as tables
from workbench.teaching import urls as teaching
from workbench.thesaurus import urls as thesaurus
from workbench.training import urls as training

APPS = (
    *(projects, jobs, catalog, maps, scales, tables, thesaurus, reports, pairs, search, annotation, proposals),
    *(classes, review, teaching, audits, captions, captioning, assigning, changemaps, training, dashboard),
    *(reencoding, imports, exports, operations),
)

api = [
    *(route for app in APPS for route in app.api_routes),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
]

urlpatterns = [
    *(route for app in APPS for route in app.page_routes),
    path("api/v1/", include((api, "api"))),
]

handler404 = "workbench.errors.not_found"
