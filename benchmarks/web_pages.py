"""Screenshots of HTML files, with the words that the browser laid out as their ground truth, in the ICDAR format."""

import argparse
import shutil
from itertools import cycle, islice
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

# The width and height in CSS pixels, and the pixel ratio: laptops, a desktop and a phone.
SCREENS = (1366, 768, 1), (1280, 720, 1.5), (1920, 1080, 1), (1440, 900, 2), (390, 800, 3)
# A word that wraps, is covered, or runs on into another element is marked as unreadable.
WORDS = r"""share => {
  scrollTo({top: share * (document.documentElement.scrollHeight - innerHeight), behavior: "instant"});
  const words = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  for (let node; (node = walker.nextNode()); )
    for (const word of node.data.matchAll(/\S+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect(), last = words.at(-1);
      const seen = [0.03, 0.5, 0.97].map(
        at => document.elementFromPoint(box.x + at * box.width, box.y + box.height / 2) === node.parentElement);
      if (!seen.includes(true)) continue;
      const whole = !seen.includes(false) && range.getClientRects().length === 1
        && box.y >= 0 && box.bottom <= innerHeight;
      if (last && Math.abs(box.x - last[2]) < 1 && Math.abs(box.y - last[1]) < box.height / 2)
        [last[2], last[4]] = [box.right, whole && last[4] !== "###" ? last[4] + word[0] : "###"];
      else words.push([box.x, box.y, box.right, box.bottom, whole ? word[0] : "###"]);
    }
  return words;
}"""

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("out", type=Path, help="gets images/ and gt/")
arguments.add_argument("folders", type=Path, nargs="+", help="of HTML files; each is drawn from as often as the others")
arguments.add_argument("--count", type=int, default=40)
arguments = arguments.parse_args()
random, sites = Random(0), [sorted(folder.resolve().rglob("*.html")) for folder in arguments.folders]
for part in "images", "gt":
    (arguments.out / part).mkdir(parents=True)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for number, (width, height, ratio) in enumerate(islice(cycle(SCREENS), arguments.count)):
        page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=ratio, offline=True)
        page.goto(random.choice(random.choice(sites)).as_uri())
        lines = []
        for *box, text in page.evaluate(WORDS, random.choice((0, random.random()))):
            x0, y0, x1, y1 = (round(ratio * side) for side in box)
            lines.append(f"{x0},{y0},{x1},{y0},{x1},{y1},{x0},{y1},{text}\n")
        page.screenshot(path=arguments.out / f"images/img_{number}.png")
        (arguments.out / f"gt/gt_img_{number}.txt").write_text("".join(lines))
        page.close()
