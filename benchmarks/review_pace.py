"""How soon the review page shows a case, in Chromium, which shares the machine with the server.

`keys`: from a key press to the next case painted, for a reviewer who answers rightly at a steady pace.
`start`: from the command to the first case painted, for a new corpus and then for reopening it.
"""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from common import as_source, load, parser, print_table
from playwright.sync_api import sync_playwright
from review_server import reviewing, write_corpus

# A timer set during a frame's callbacks fires once that frame has been painted.
STOPWATCH = """() => {
  window.delays = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const painted = () => delays.push(performance.now() - pressed);
  new MutationObserver(([{ target }]) => target.hasAttribute("data-seen") && setTimeout(painted))
    .observe(document.querySelector(".card"), { attributeFilter: ["data-seen"] });
}"""
SHOWN = """() => [
  document.querySelector(".card").dataset.case,
  document.querySelector(".choice[aria-keyshortcuts=Enter] .pill")?.textContent,
]"""


def time_keys(page, options, folder):
    rows = load(options.data, "ud-en-ewt-revised")
    with reviewing(write_corpus(folder / "corpus.jsonl", as_source(rows))) as address:
        page.goto(address)
        page.wait_for_selector("[data-seen]")
        page.evaluate(STOPWATCH)
        for count in range(1, options.answers + 1):
            place, suggestion = page.evaluate(SHOWN)
            row, position = map(int, place.split(":"))
            right = rows[row]["gold"][position]
            time.sleep(options.pause)
            if right in (rows[row]["silver"][position], suggestion):
                page.keyboard.press("Enter" if right == suggestion else "Space")
            else:
                page.keyboard.type(f"l{right}\n")
            page.wait_for_function("count => delays.length >= count", arg=count, polling=20)
        delays = page.evaluate("delays")
    figures = [f"{value:.0f} ms" for value in np.percentile(delays, [50, 95, 100])]
    print_table(["answers", "median", "95th percentile", "slowest"], [[len(delays), *figures]])


def time_start(page, options, folder):
    rows = load(options.data, "goemotions")[: options.items]
    rng = np.random.default_rng(0)
    for row in rows:  # a tenth take another item's labels
        row["silver"] = rows[rng.integers(len(rows))]["gold"] if rng.random() < 0.1 else row["gold"]
    corpus, lines = write_corpus(folder / "corpus.jsonl", as_source(rows)), []
    for run in ("new", "reopened"):
        start = time.perf_counter()
        with reviewing(corpus) as address:
            page.goto(address)
            page.wait_for_selector("[data-seen]")
            seconds, wrong = time.perf_counter() - start, 0
            for _ in range(10):
                page.wait_for_selector("[data-seen]")
                row = rows[int(page.evaluate(SHOWN)[0].partition(":")[0])]
                wrong += row["silver"] != row["gold"]
                page.keyboard.press("s")
            page.goto("about:blank")
        lines.append([run, f"{len(rows):,}", f"{seconds:.1f} s", wrong])
    print_table(["project", "items", "to the first case", "wrong labels in the first 10 cases"], lines)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("measure", choices=["keys", "start"])
    arguments.add_argument("--answers", type=int, default=200)
    arguments.add_argument("--pause", type=float, default=0.2, help="seconds between seeing a case and answering it")
    arguments.add_argument("--items", type=int, default=50_000)
    options = arguments.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        (time_keys if options.measure == "keys" else time_start)(page, options, Path(folder))


if __name__ == "__main__":
    main()
