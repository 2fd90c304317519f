import polars as pl
import pytest

from dayloom.runtime import registry
from dayloom.training import demos
from support import run

HOSTILE = '</script><img src=x onerror="throw 1"><b>bold</b>%{x}'


def open_whole(page, path, width):
    """A window so tall that every chart is drawn."""
    page.set_viewport_size({"width": width, "height": 6_000})
    page.goto(path.as_uri())


def wait_for_charts(page):
    page.wait_for_function(
        "[...document.querySelectorAll('.chart')].every(c => c.querySelector('svg'))"
    )


@pytest.mark.parametrize("width", [1280, 375])
def test_an_overview_leads_to_each_person_and_names_stay_text(
    simulated_log, tmp_path, browser_page, width
):
    log = pl.read_csv(simulated_log).filter(pl.col("user") < "simulated-003")
    common = log.filter(pl.col("screen").str.contains("Conversation"))["app"][0]
    log = log.with_columns(
        pl.col("user").replace("simulated-001", HOSTILE), pl.col("app").replace(common, HOSTILE)
    )
    log.write_csv(tmp_path / "log.csv")
    run("report", tmp_path / "log.csv", "--output", tmp_path / "report.html")

    page = browser_page
    open_whole(page, tmp_path / "report.html", width)
    page.get_by_role("link", name=HOSTILE).click()
    page.get_by_text("A day's tasks").wait_for()
    wait_for_charts(page)
    assert page.locator("h1").inner_text().startswith(HOSTILE)
    assert page.locator("h2").all_inner_texts() == [
        *("Coverage and repairs", "Screen time", "A day's tasks"),
        *("Routines", "Task types", "Likely next apps"),
    ]
    assert not page.locator("main img").count()
    # A phone's width leaves room for twelve characters of a name.
    labels = page.locator(".ytick text").all_text_contents()
    assert any(label.startswith(HOSTILE[:12]) for label in labels)
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    day = page.get_by_label("Day", exact=True).input_value()
    page.get_by_label("Previous day").click()
    assert page.get_by_label("Day", exact=True).input_value() < day


def test_dragging_zooms_the_day_and_stress_shows_beside_reports(tmp_path, browser_page):
    files = demos.write_files(registry.plugin("stress"), tmp_path)
    run(
        "report",
        *files.data,
        "--reports",
        files.options["reports"],
        "--output",
        tmp_path / "r.html",
    )
    page = browser_page
    open_whole(page, tmp_path / "r.html", 1280)
    if page.get_by_text("Overview").count():
        page.get_by_role("link").first.click()
    page.get_by_text("not a medical device").wait_for()
    wait_for_charts(page)

    chart = page.locator("section", has_text="A day's tasks").locator(".chart")
    before, box = chart.evaluate("chart => [...chart.layout.xaxis.range]"), chart.bounding_box()
    page.mouse.move(box["x"] + 500, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 700, box["y"] + 45, steps=4)
    page.mouse.up()
    after = chart.evaluate("chart => chart.layout.xaxis.range")
    assert before[0] < after[0] < after[1] < before[1]


def test_an_evaluation_page_shows_baselines_calibration_and_errors(
    simulated_log, tmp_path, browser_page
):
    run(
        "evaluate",
        "segmentation",
        simulated_log,
        "--model",
        "bundled",
        "--output",
        tmp_path / "e.html",
    )
    open_whole(browser_page, tmp_path / "e.html", 1280)
    wait_for_charts(browser_page)
    text = browser_page.locator("main").inner_text()
    for expected in ("(simulated)", "45 s time-out", "Calibration", "Errors by person"):
        assert expected in text


def test_names_stay_text_in_a_terminal_and_a_spreadsheet(tmp_path):
    apps = ["=cmd()", "\x1b[2J[bold]x", "@sum"]
    pl.DataFrame({"time": "2024-05-06 12:00", "app": apps}).write_parquet(tmp_path / "log.parquet")
    assert "\x1b" not in run("usage", tmp_path / "log.parquet").stdout
    printed = run("usage", tmp_path / "log.parquet", "--format", "csv").stdout
    assert {"'=cmd()", "'@sum"} < set(pl.read_csv(printed.encode())["app"])
