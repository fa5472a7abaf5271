import shutil

import pytest

from pictures import sign, steady, write_video

playwright = pytest.importorskip("playwright.sync_api")
HTML = "<img src=x onerror=alert(1)>\"'&amp;{{7}}"


def test_the_report_in_a_browser(cli, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    sign().save(tmp_path / f"{HTML}.png")
    sign("exits").save(tmp_path / "part.png")
    write_video(tmp_path / "v.mp4", steady((1, sign("")), (1, sign())))
    ran = cli("find", "-e", "exit", "-e", f"</title></script>{HTML}", tmp_path, "--report", tmp_path / "r.html")
    assert ran.status == 0
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        surprises = []
        page.on("dialog", surprises.append)
        page.on("pageerror", surprises.append)
        page.on("request", lambda request: request.url.endswith("r.html") or surprises.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert page.inner_text("h1") == f"exit, </title></script>{HTML}"
        assert page.get_by_text(f"{tmp_path}/{HTML}.png").count() == 1
        assert page.inner_text("time") == "0:01.0 to 0:02.0"
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 50)") == [True] * 3
        assert "part.png" in page.locator(".card").last.inner_text()
        page.fill("#least", "0.6")
        assert (page.locator(".card:visible").count(), page.inner_text("#count")) == (2, "2")
        page.locator(".card").first.click()
        picture, word = (page.locator(shape).bounding_box() for shape in ("svg image", "polygon"))
        assert (word["x"] + word["width"] / 2 - picture["x"]) / picture["width"] == pytest.approx(250 / 400, abs=0.03)
        assert surprises == []
