"""Printing results as Markdown, and writing them into the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page, name, table, write):
    """Print a table; with ``write``, also put it between its two markers in a page of docs/."""
    print(f"\n{name}\n\n{table}", flush=True)
    if write:
        path = DOCS / page
        pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        text, found = pattern.subn(lambda m: f"{m[1]}{table}\n{m[2]}", path.read_text("utf-8"))
        if not found:
            raise SystemExit(f"{path.name} has no marker for {name}")
        path.write_text(text, "utf-8")


def shown(duration):
    return f"{duration * 1000:.0f} ms" if duration < 1 else f"{duration:.1f} s"
