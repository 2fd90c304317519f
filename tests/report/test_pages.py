"""The pages in real browsers."""

from types import SimpleNamespace

import polars as pl
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import dayloom
from dayloom.models import remote
from dayloom.report.pages import evaluation_page
from dayloom.simulation.people import simulate
from support import run, tool, wait_for

HOSTILE = '</script><img src=x onerror="throw 1"><b>bold</b>&day=#'
WIDTHS = (1280, 375)
SECTIONS = [
    *("How much", "Most used apps", "Rising or falling", "What was unusual", "The week by hour"),
    *("Habits", "Routines", "Long sessions", "Tasks", "What is likely next"),
]
# What must hold of any page: nothing is wider than the window, and no mark has lost its place.
FAULTS = """(() => {
  const faults = document.querySelector("main").innerHTML.match(/NaN|undefined|Infinity/g) ?? [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("too wide");
  if (document.querySelector("main img")) faults.push("a name became HTML");
  return faults;
})()"""
HEADINGS = """[...document.querySelectorAll("h2")].map((heading) => heading.textContent)"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory, simulated_log):
    """A study with self-reports and hostile names, and an evaluation."""
    folder = tmp_path_factory.mktemp("pages")
    log = pl.read_csv(simulated_log).filter(pl.col("user") < "simulated-003")
    common = log.filter(pl.col("screen").str.contains("Conversation"))["app"][0]
    log = log.with_columns(
        pl.col("user").replace("simulated-001", HOSTILE), pl.col("app").replace(common, HOSTILE)
    )
    log.write_csv(folder / "log.csv")
    dates = [*log["time"].str.head(10).unique().sort()[1:3], "2015-01-01"]
    pl.DataFrame({"user": HOSTILE, "date": dates, "stress": [7, 1, 4]}).write_csv(
        folder / "said.csv"
    )
    options = ("--reports", folder / "said.csv", "--scale-high", 7)
    run("report", folder / "log.csv", *options, "--output", folder / "study.html")
    card = dayloom.Local().evaluate("segmentation", simulated_log, model="bundled").response
    (folder / "evaluation.html").write_text(evaluation_page(card), encoding="utf-8")
    return SimpleNamespace(
        study=(folder / "study.html").as_uri(), evaluation=(folder / "evaluation.html").as_uri()
    )


@pytest.fixture(scope="module")
def time_killing_page(tmp_path_factory, small_models):
    folder, version = tmp_path_factory.mktemp("killing"), small_models.versions["time-killing"]
    model = remote.fetch(str(small_models.folder), "time-killing", version)
    dayloom.Local({"time-killing": model}).report(simulate(days=1)).save(folder / "page.html")
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = tool("firefox-esr")
    options.add_argument("--headless")
    options.enable_bidi = True  # A window cannot be as narrow as a phone, but a viewport can.
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(tool("geckodriver"))) as driver:
        yield driver


def resize(firefox, width):
    viewport = {"width": width, "height": 800}
    firefox.browsing_context.set_viewport(context=firefox.current_window_handle, viewport=viewport)


def open_person(page, pages):
    page.goto(pages.study)
    page.get_by_role("link", name=HOSTILE).first.click()
    page.get_by_role("heading", name="Tasks", exact=True).wait_for()


def test_a_study_leads_to_each_person_and_names_stay_text(pages, browser_page):
    page = browser_page
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(pages.study)
        text = page.locator("section").first.inner_text()
        for expected in ("Too little data", "Too few self-reports: 2 days", "1 self-report left"):
            assert expected in text
        assert page.evaluate(FAULTS) == []

        open_person(page, pages)
        assert page.title().startswith(f"Phone use of {HOSTILE}")
        assert page.evaluate(HEADINGS) == [*SECTIONS, "Stress", "About the data"]
        assert HOSTILE in page.locator(".ranking").first.inner_text()
        assert "No prediction" in page.locator("section", has_text="medical").inner_text()
        assert page.evaluate(FAULTS) == []


def test_the_day_chart_answers_to_the_mouse_the_keyboard_and_the_address(pages, browser_page):
    page = browser_page
    open_person(page, pages)
    picker, chart = page.get_by_label("Day", exact=True), page.get_by_label("Day chart")

    def zoom():
        return chart.evaluate("box => Math.round(box.scrollWidth / box.clientWidth)")

    latest = picker.input_value()
    chart.press("ArrowLeft")
    earlier = picker.input_value()
    assert earlier < latest
    assert page.evaluate("location.hash").endswith(f"day={earlier}")
    page.reload()
    assert picker.input_value() == earlier

    page.get_by_label("Zoom in").click()
    chart.press("+")
    assert zoom() == 4
    widths = page.locator(".use").evaluate_all("bars => bars.map((bar) => bar.getBBox().width)")
    longest = page.locator(".use").nth(widths.index(max(widths)))
    for share in (0.2, 0.8):
        longest.hover(position={"x": share * max(widths), "y": 7})
        assert page.locator("#tooltip").inner_text() == longest.get_attribute("data-tip")

    chart.press("0")
    chart.evaluate("box => box.scrollIntoView()")
    box = chart.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.6, box["y"] + 45, steps=3)
    page.mouse.up()
    assert zoom() == 5
    page.emulate_media(media="print")
    assert zoom() == 1
    assert not picker.is_visible()


def test_a_swipe_over_the_day_chart_scrolls_the_page(pages, browser_page):
    page = browser_page
    page.set_viewport_size({"width": 375, "height": 700})
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    open_person(page, pages)
    page.get_by_label("Day chart").evaluate("box => box.scrollIntoView()")
    before = page.evaluate("scrollY")
    for kind, y in (("touchStart", 40), ("touchMove", 100), ("touchMove", 200)):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 250, "y": y}]})
    wait_for(lambda: page.evaluate("scrollY") < before - 50, seconds=10)


def test_the_evaluation_and_time_killing_in_chromium(pages, time_killing_page, browser_page):
    page = browser_page
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(pages.evaluation)
        assert "paired 95% interval" in page.locator("section").first.inner_text()
        for expected in ("(simulated)", "45 s time-out", "Calibration", "Errors by person"):
            assert expected in page.locator("main").inner_text()
        assert page.evaluate(FAULTS) == []

        page.goto(time_killing_page)
        section = page.locator("section", has_text="Time-killing")
        assert "learned from simulated people" in section.inner_text()
        assert section.locator("rect.solid").count()
        assert page.evaluate(FAULTS) == []


@pytest.mark.parametrize("width", WIDTHS)
def test_every_page_in_firefox(pages, time_killing_page, firefox, width):
    def check(heading):
        wait_for(lambda: heading in firefox.execute_script(f"return {HEADINGS}"), seconds=10)
        assert firefox.execute_script("return innerWidth") == width
        assert firefox.execute_script(f"return {FAULTS}") == []

    resize(firefox, width)
    firefox.get(pages.evaluation)
    check("Conclusion")
    firefox.get(time_killing_page)
    check("Time-killing")
    firefox.get(pages.study)
    check("Valid days")
    firefox.find_element(By.LINK_TEXT, HOSTILE).click()
    check("Stress")
    chart = firefox.find_element(By.CSS_SELECTOR, ".day-chart .scrolls")
    chart.send_keys(Keys.ARROW_LEFT, "+", Keys.ARROW_DOWN)
    assert "day=" in firefox.current_url
    assert chart.get_property("scrollWidth") > 1.9 * chart.get_property("clientWidth")
    assert "Task 1 of the day" in firefox.find_element(By.ID, "tooltip").text
