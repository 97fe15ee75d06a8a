"""Record docs/explorer.gif in a real JupyterLab."""

import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

from tests.browser.lab import Screen, Server, chromium


def record(screen):
    page, frames = screen.page, []
    screen.run("import hds_widgets as hw; hw.explore(hw.datasets.pbc())")
    page.evaluate("jupyterapp.shell.expandLeft()")

    def keep(milliseconds):
        page.wait_for_timeout(250 if milliseconds > 500 else 130)
        picture = page.screenshot(clip=first_screen)
        frames.append((Image.open(BytesIO(picture)).convert("RGB"), milliseconds))

    def keep_with_band():
        page.locator(".hds-sentence", has_text="95% CI").wait_for()
        keep(1600)

    page.locator(".hds-name", has_text="Other").wait_for()
    page.wait_for_timeout(1500)
    top, notebook = (page.locator(part).bounding_box() for part in (".hds", ".jp-Notebook"))
    first_screen = top | {"height": notebook["y"] + notebook["height"] - top["y"]}
    keep_with_band()
    for label, distance in (("Time \\(", 30), ("Time bandwidth", -25), ("Marker bandwidth", 35)):
        box = screen.handle(label).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        for step in range(1, 9):
            page.mouse.move(x + distance * step / 8, y)
            keep(140)
        page.mouse.up()
        keep_with_band()
    return frames


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        images, durations = zip(*record(Screen(browser, server)), strict=True)
    # Covering every colour, and not the commonest, keeps a thin line's own.
    palette = images[0].quantize(128, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(
        Path(__file__).with_name("explorer.gif"),
        save_all=True,
        append_images=rest,
        duration=durations,
        loop=0,
    )
