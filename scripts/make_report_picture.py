"""Photographs the demo's report for the README. Needs Chromium and the test dependencies."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1200

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    subprocess.run([sys.executable, "-m", "tfcollab", "demo", "--out", folder], check=True)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 900})
    page.goto(Path(folder, "report.html").as_uri())
    page.wait_for_selector("body.ready")
    page.fill("#search", "gadX")
    page.press("#search", "Enter")
    page.evaluate("scrollTo(0, 0)")
    box = page.locator("#answer .card").first.bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + 12}
    page.screenshot(path=PICTURE, full_page=True, clip=clip)
