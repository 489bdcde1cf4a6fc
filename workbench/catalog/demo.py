"""A small project of synthetic imagery, for a first look."""

from django.conf import settings

from retrieval.imagery.pictures import as_jpeg
from retrieval.imagery.synthetic import SAVED_SIDE, scenes
from workbench import storage
from workbench.catalog.archives import start_ingest
from workbench.files import replacing
from workbench.projects.models import Project
from workbench.projects.projects import create_project, free_name

DEMO_IMAGES = 120


def start_demo() -> Project:
    folder = settings.HOME / "synthetic-demo"
    paths = [folder / f"synthetic-{number:03}.jpg" for number in range(DEMO_IMAGES)]
    if not all(path.exists() for path in paths):
        for path, (_, image) in zip(paths, scenes(DEMO_IMAGES), strict=True):
            with replacing(path, durable=False) as out:
                out.write(as_jpeg(image, side=SAVED_SIDE))
        storage.push(folder)

    project = Project.objects.filter(synthetic=True).first()
    project = project or create_project(name=free_name("synthetic-demo"), synthetic=True)
    start_ingest(project=project, path=folder)
    return project
