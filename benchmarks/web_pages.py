"""Screenshots of HTML files in Chromium, with the words that it laid out on the screen."""

import io
import shutil
from itertools import cycle, islice
from random import Random

from PIL import Image
from playwright.sync_api import sync_playwright

# The width and height in CSS pixels, and the pixel ratio: laptops, a desktop and a phone.
SCREENS = (1366, 768, 1), (1280, 720, 1.5), (1920, 1080, 1), (1440, 900, 2), (390, 800, 3)
# Text in pictures and controls is not in the page's text, so it is hidden. So is a word that is only partly in view.
STYLE = """img, svg, object, input, select { visibility: hidden !important }
* { background-image: none !important; hyphens: none !important } ::highlight(cut) { color: transparent }"""
WORDS = r"""share => {
  scrollTo({top: share * (document.documentElement.scrollHeight - innerHeight), behavior: "instant"});
  const words = [], cut = new Highlight(), walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node, last; (node = walker.nextNode()); )
    for (const word of node.data.matchAll(/[\p{L}\p{N}]+/gu)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      if (box.bottom < 0 || box.top > innerHeight) continue;
      const topmost = at => document.elementFromPoint(box.x + at * box.width, box.y + (0.2 + 0.6 * at) * box.height);
      const seen = range.getClientRects().length === 1 && [0.03, 0.97].every(at => topmost(at) === node.parentElement);
      if (!seen) cut.add(range);
      else if (last && Math.abs(box.x - last.right) < 1 && Math.abs(box.y - last.y) < box.height / 2)
        words.push(words.pop() + word[0]);
      else words.push(word[0]);
      last = seen && box;
    }
  CSS.highlights.set("cut", cut);
  return words;
}"""


def screenshots(folders, count, seed):
    random, sites = Random(seed), [sorted(p for p in f.resolve().rglob("*.html") if p.is_file()) for f in folders]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height, ratio in islice(cycle(SCREENS), count):
            page = browser.new_page(
                viewport={"width": width, "height": height}, device_scale_factor=ratio, offline=True
            )
            page.goto(random.choice(random.choice(sites)).as_uri())
            page.add_style_tag(content=STYLE)
            words = page.evaluate(WORDS, random.choice((0, random.random())))
            yield Image.open(io.BytesIO(page.screenshot())).convert("RGB"), words
            page.close()
