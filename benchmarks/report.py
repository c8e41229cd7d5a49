"""What the report costs: the export's CPU time, the file's size, and Chromium's time to show and search it.

python -m benchmarks.report DATA
"""

import sys
import tempfile
import time
from pathlib import Path

from pipeline.jobs.phrases import PhraseRanking
from pipeline.plan import steps
from tests.browser import chromium

SEARCH = """(query) => {
    const [box, started] = [document.getElementById("search"), performance.now()];
    box.value = query;
    box.dispatchEvent(new Event("input"));
    return performance.now() - started;
}"""


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        export = PhraseRanking(source=str(data / "bench"), out=f"{folder}/out", cache=f"{folder}/cache").run_here().last
        assert export is not None
        seconds = []
        for _ in range(3):
            started = time.process_time()
            steps.run_step(export)
            seconds.append(time.process_time() - started)
        report = Path(folder, "out/report.html")
        print(f"export {min(seconds):.2f} CPU s; report {report.stat().st_size / 1e6:.1f} MB")
        with chromium() as browser:
            page = browser.new_page()
            page.goto(report.as_uri())
            page.wait_for_selector("tbody th")
            print(f"shown after {page.evaluate('performance.now()'):.0f} ms")
            for query in "insurance", "US":
                print(f"search for {query}: {page.evaluate(SEARCH, query):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
