"""Chromium and luigid, for the tests and for the pictures in the docs."""

import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
import tenacity

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def installed_browser() -> str | None:
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium() -> Iterator[Any]:
    """Give a headless browser that can reach no other host."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser(), args=OFFLINE)
        yield browser
        browser.close()


@contextmanager
def luigid(folder: Path) -> Iterator[str]:
    """Give the address of a scheduler on loopback. It reads the luigi.cfg of `folder`, if there is one."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--address", "127.0.0.1", "--port", str(port), "--state-path", str(folder / "state")]
    with subprocess.Popen(
        [Path(sys.executable).with_name("luigid"), *flags], cwd=folder, stderr=subprocess.DEVNULL
    ) as process:
        try:
            patiently = tenacity.Retrying(wait=tenacity.wait_fixed(0.1), stop=tenacity.stop_after_delay(60))
            patiently(socket.create_connection, ("127.0.0.1", port)).close()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def tasks_of(scheduler: str, status: str) -> dict[str, dict[str, Any]]:
    """Return the tasks with a status by their ids, as the scheduler's UI gets them."""
    with requests.Session() as session:
        session.trust_env = False
        data = f'{{"status": "{status}", "upstream_status": ""}}'
        return session.get(f"{scheduler}/api/task_list", params={"data": data}).json()["response"]
