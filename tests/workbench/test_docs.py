"""The manual's example runs as it is written."""

import re
import runpy

from tests.installation import ROOT
from workbench.paging import Cursor
from workbench.projects.credentials import make_token


def test_the_python_example_searches_and_pulls_every_label(query, expert, live_server, tmp_path, monkeypatch):
    expert.vote(query, expert.claim(query, 7), lambda name: "yes" if name < "2" else "no")
    labels = {name: match for name, (match, _) in expert.labels(query).items()}
    best = expert.call("projects/survey/search/", text="storage tanks", top=5)["results"]

    code = re.search(r"### From Python.*?```python(.*?)```", (ROOT / "docs/reference.md").read_text(), re.DOTALL)[1]
    code = code.replace("http://127.0.0.1:8000", live_server.url).replace("queries/1/", f"queries/{query}/")
    (tmp_path / "example.py").write_text(code)
    monkeypatch.setenv("TERRASIFT_TOKEN", make_token(expert.person))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(Cursor, "page_size", 3)
    result = runpy.run_path(tmp_path / "example.py")

    assert result["found"]["results"] == best
    assert result["labels"] == labels
    assert len(labels) == 7
