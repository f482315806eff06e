"""The same as `ddz evaluate`; see `python evaluate.py --help`."""

from ddz_app.cli import run

if __name__ == "__main__":
    run("evaluate")
