#!/usr/bin/env python3
"""Draw the README's picture from real output.

    docs/picture.py target/release/jobstats > docs/demo.svg
"""

import html
import re
import subprocess
import sys
from collections.abc import Iterator

ARGUMENTS = ["--demo", "-l", "-n", "12"]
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


def main() -> None:
    environment = {"TZ": "UTC", "CLICOLOR_FORCE": "1", "JOBSTATS_CONFIG": "/dev/null"}
    done = subprocess.run([sys.argv[1], *ARGUMENTS], env=environment, capture_output=True, text=True, check=True)
    lines = [f"$ jobstats {' '.join(ARGUMENTS)}", *done.stdout.splitlines(), *done.stderr.splitlines()]
    width = 2 * MARGIN + CELL_WIDTH * max(len(ESCAPE.sub("", line)) for line in lines)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {2 * MARGIN + LINE_HEIGHT * len(lines)}">')
    print('<rect width="100%" height="100%" rx="6" fill="#0d1117"/>')
    print('<g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" fill="#c9d1d9">')
    for row, line in enumerate(lines):
        print("".join(words(line, row)))
    print("</g></svg>")


if __name__ == "__main__":
    main()
