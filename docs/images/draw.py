"""Take the pictures in this folder again, from a run on the bundled sample.

python -m docs.images.draw
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.browser import chromium, luigid, tasks_of

HERE = Path(__file__).parent


def main() -> None:
    with tempfile.TemporaryDirectory() as name, luigid(Path(name)) as scheduler, chromium() as browser:
        command = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", "PhraseRanking"]
        environment = os.environ | {"no_proxy": "127.0.0.1"}
        subprocess.run([*command, "--scheduler-url", scheduler], cwd=name, env=environment, check=True)

        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.goto(Path(name, "results/report.html").as_uri())
        page.locator(".opener").nth(1).click()
        page.screenshot(path=HERE / "report.png")

        [job] = [task_id for task_id, task in tasks_of(scheduler, "DONE").items() if task["name"] == "PhraseRanking"]
        page = browser.new_page(viewport={"width": 900, "height": 1400})
        page.goto(f"{scheduler}/static/visualiser/index.html#tab=graph&taskId={job}&hideDone=0&visType=svg")
        page.wait_for_selector("#graphPlaceholder circle")
        graph = page.locator("#graphPlaceholder").bounding_box()
        page.screenshot(path=HERE / "scheduler.png", clip=graph | {"width": 700, "height": graph["height"] + 20})


if __name__ == "__main__":
    main()
