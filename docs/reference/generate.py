"""A MkDocs hook that fills in the page of commands, so that the manual cannot disagree with `--help`."""

import io
from contextlib import redirect_stdout, suppress

from ddz_app.cli import COMMANDS, main

PLACEHOLDER = "<!-- help of every command -->"


def on_page_markdown(markdown: str, **_: object) -> str:
    if PLACEHOLDER not in markdown:
        return markdown
    sections = [f"## ddz {command}\n\n```text\n{_help_of(command)}```\n" for command in COMMANDS]
    return markdown.replace(PLACEHOLDER, "\n".join(sections))


def _help_of(command: str) -> str:
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([command, "--help"])
    if "usage" not in printed.getvalue():
        raise RuntimeError(f"ddz {command} --help printed no help")
    return printed.getvalue()
