"""A local captioner in a process of its own, so that torch never shares one with FAISS."""

import base64
import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from retrieval.captioning.asking import Answer, Brief, Pictures
from retrieval.captioning.records import read_record
from retrieval.captioning.sources import Source
from retrieval.encoders.encoder import pick_device
from retrieval.errors import InputError
from retrieval.training.launching import last_words
from retrieval.wording import _


class LocalCaptioner:
    def __init__(self, source: Source, brief: Brief) -> None:
        self._of_pairs, self._log = brief.of_pairs, TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._child = subprocess.Popen(
            [sys.executable, "-m", "retrieval.captioning.local"],
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log},  # type: ignore[call-overload]
            cwd=Path(__file__).parents[2],
            process_group=0,
        )
        self._send([vars(source), vars(brief), pick_device()])

    def describe(self, items: Mapping[int, Pictures]) -> Iterator[tuple[int, Answer]]:
        self._send([[base64.b64encode(one).decode() for one in pictures] for pictures in items.values()])
        if not (line := self._child.stdout.readline()):
            raise InputError(_("The captioner failed: %(cause)s", cause=last_words(self._log, self._child.wait())))

        for item, (text, doubt) in zip(items, json.loads(line), strict=True):
            yield item, Answer(read_record(text, of_pairs=self._of_pairs), doubt)

    def close(self) -> None:
        with self._log, suppress(BrokenPipeError), self._child:
            self._child.kill()

    def _send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # Its log says why.
            self._child.stdin.write(f"{json.dumps(message)}\n".encode())
            self._child.stdin.flush()
