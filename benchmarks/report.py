"""How long the first report after installing takes, and a year's to write and to open."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from common import DAYLOOM, command, report, timed
from playwright.sync_api import sync_playwright


def first_run(folder: Path, *arguments: object) -> float:
    """The seconds that a command takes when no kernel has been compiled yet."""
    environment = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    started = time.perf_counter()
    subprocess.run([DAYLOOM, *arguments], env=environment, capture_output=True, check=True)
    return time.perf_counter() - started


def first_runs(folder: Path) -> None:
    log, page = folder / "month.csv", folder / "first.html"
    command(DAYLOOM, "simulate", "--days", 35, "--seed", 8, "--output", log)
    seconds = first_run(folder, "report", log, "-o", page)
    report(f"The first `report`, on {os.cpu_count()} cores", seconds, "s", most=9)
    report("The first `usage`", first_run(folder, "usage", log), "s")
    report("The first `demo`", first_run(folder, "demo", "-o", page), "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        first_runs(Path(name))
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        log, page = Path(name, "year.parquet"), Path(name, "report.html")
        command(DAYLOOM, "simulate", "--days", 365, "--seed", 8, "--output", log)
        report(
            "Writing a year's report",
            timed(lambda: command(DAYLOOM, "report", log, "-o", page), 1),
            "s",
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def open_page() -> None:
            with browser.new_context(offline=True) as context:
                tab = context.new_page()
                tab.goto(page.as_uri())
                tab.locator(".day-chart .use").first.wait_for(state="attached")

        report(
            f"Opening it ({page.stat().st_size / 1e6:.1f} MB), with every chart drawn",
            timed(open_page),
            "s",
            most=2,
        )
