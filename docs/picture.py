#!/usr/bin/env python3
"""Draw the README's pictures from real output.

    docs/picture.py target/release/jobstats table > docs/table.svg
    docs/picture.py target/release/jobstats failure > docs/failure.svg

Its screenshot is made so:

    jobstats --demo -a --html > jobs.html
    chromium --headless --hide-scrollbars --window-size=1280,1480 --screenshot=docs/page.png jobs.html
"""

import html
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import takewhile

COLUMNS = 96
# Each command, and the start of the first line of its output that is left out.
PICTURES: dict[str, list[tuple[str, str | None]]] = {
    "table": [("--demo --fit -n 8", None)],
    "failure": [("--demo 3107698", "To rerun"), ("--demo 3107698 --rerun", None)],
}
CELL_WIDTH, LINE_HEIGHT, MARGIN = 7.8, 17, 12
STYLES = {"1": 'font-weight="bold" fill="#ffffff"', "31": 'fill="#ff7b72"', "32": 'fill="#56d364"', "33": 'fill="#e3b341"'}
ESCAPE = re.compile(r"\x1b\[(\d+)m")


def words(line: str, row: int) -> Iterator[str]:
    """Each word is placed by its column, so the table lines up in any font."""
    column, parts = 0, ["0", *ESCAPE.split(line)]
    for code, text in zip(parts[::2], parts[1::2], strict=True):
        for word in re.finditer(r"\S+", text):
            x, y = MARGIN + (column + word.start()) * CELL_WIDTH, MARGIN + (row + 0.8) * LINE_HEIGHT
            place = f'x="{x:.1f}" y="{y:.0f}" textLength="{len(word[0]) * CELL_WIDTH:.1f}"'
            yield f"<text {place} {STYLES.get(code, '')}>{html.escape(word[0])}</text>"
        column += len(text)


def screen(arguments: str, cut: str | None) -> list[str]:
    environment = {"TZ": "UTC", "CLICOLOR_FORCE": "1", "JOBSTATS_CONFIG": "/dev/null", "COLUMNS": str(COLUMNS)}
    done = subprocess.run([sys.argv[1], *arguments.split()], env=environment, capture_output=True, text=True, check=True)
    lines = (done.stdout + done.stderr).strip("\n").splitlines()
    shown = takewhile(lambda line: not (cut and ESCAPE.sub("", line).startswith(cut)), lines)
    return [f"\x1b[1m$ jobstats {arguments}", *shown]


def main() -> None:
    lines = [line for command in PICTURES[sys.argv[2]] for line in screen(*command)]
    width = 2 * MARGIN + CELL_WIDTH * max(COLUMNS, *(len(ESCAPE.sub("", line)) for line in lines))
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {2 * MARGIN + LINE_HEIGHT * len(lines)}">')
    print('<rect width="100%" height="100%" rx="6" fill="#0d1117"/>')
    print('<g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" fill="#c9d1d9">')
    for row, line in enumerate(lines):
        print("".join(words(line, row)))
    print("</g></svg>")


if __name__ == "__main__":
    main()
