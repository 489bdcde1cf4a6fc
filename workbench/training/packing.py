"""A version as a zip: its weights, and what is known of it."""

import json
from typing import IO
from zipfile import ZipFile

from workbench import storage
from workbench.files import files_in
from workbench.training.serializers import VersionOutput
from workbench.versions.models import LEARNED, Version


def pack(version: Version, out: IO[bytes]) -> None:
    folder = storage.pull_folder(version.folder)
    with ZipFile(out, "w") as archive:
        facts = {**VersionOutput(version).data, "encoder": version.project.encoder}
        archive.writestr("model.json", json.dumps(facts, ensure_ascii=False, indent=1))
        for file in sorted(set(files_in(folder)) - {folder / LEARNED}):
            archive.write(file, file.relative_to(folder))
