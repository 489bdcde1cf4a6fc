"""Finds the system's Chromium, or else Playwright's. Run as a script, it fails if there is neither."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find(playwright):
    on_path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return os.environ.get("CHROMIUM") or on_path or playwright.chromium.executable_path


def launch(playwright):
    return playwright.chromium.launch(executable_path=find(playwright), args=OFFLINE)


if __name__ == "__main__":
    with sync_playwright() as started:
        raise SystemExit(not Path(find(started)).exists())
