"""Chromium, Firefox and luigid, for the tests and for the pictures in the docs."""

import json
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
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
FIREFOX_OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0, "network.connectivity-service.enabled": False}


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
def firefox(profile: Path) -> Iterator[Callable[[str, str], Any]]:
    """Give a function that opens an address in Debian's Firefox, and returns what some JavaScript gives there.

    Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi.
    """
    import websocket

    prefs = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in FIREFOX_OFFLINE.items())
    (profile / "user.js").write_text("\n".join(prefs))
    port = _free_port()
    command = ["firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", str(port)]
    with _serving(command, port, profile):
        own = socket.create_connection(("127.0.0.1", port), timeout=60)
        link = websocket.create_connection(f"ws://127.0.0.1:{port}/session", socket=own, suppress_origin=True)

        def ask(method: str, **params: Any) -> Any:
            link.send(json.dumps({"id": 1, "method": method, "params": params}))
            answer = json.loads(link.recv())
            assert answer["type"] == "success", answer
            return answer["result"]

        def evaluate(address: str, script: str) -> Any:
            tab = ask("browsingContext.create", type="tab")
            ask("browsingContext.navigate", context=tab["context"], url=address, wait="complete")
            expression = f"({script})().then(JSON.stringify)"
            done = ask("script.evaluate", expression=expression, target={"context": tab["context"]}, awaitPromise=True)
            assert done["type"] == "success", done
            return json.loads(done["result"]["value"])

        ask("session.new", capabilities={})
        yield evaluate
        ask("browser.close")
        link.close()


@contextmanager
def luigid(folder: Path) -> Iterator[str]:
    """Give the address of a scheduler on loopback. It reads the luigi.cfg of `folder`, if there is one."""
    port = _free_port()
    flags = ["--address", "127.0.0.1", "--port", str(port), "--state-path", str(folder / "state")]
    with _serving([Path(sys.executable).with_name("luigid"), *flags], port, folder):
        yield f"http://127.0.0.1:{port}"


def tasks_of(scheduler: str, status: str) -> dict[str, dict[str, Any]]:
    """Return the tasks with a status by their ids, as the scheduler's UI gets them."""
    with requests.Session() as session:
        session.trust_env = False
        data = f'{{"status": "{status}", "upstream_status": ""}}'
        return session.get(f"{scheduler}/api/task_list", params={"data": data}).json()["response"]


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def _serving(command: list[Any], port: int, folder: Path) -> Iterator[None]:
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            patiently = tenacity.Retrying(wait=tenacity.wait_fixed(0.1), stop=tenacity.stop_after_delay(60))
            patiently(socket.create_connection, ("127.0.0.1", port)).close()
            yield
        finally:
            process.kill()
