"""How long a year's report takes to open in headless Chromium."""

import shutil
import tempfile
from pathlib import Path

from common import DAYLOOM, command, report, timed
from playwright.sync_api import sync_playwright

if __name__ == "__main__":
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
