"""The same as `ddz play`; see `python play.py --help`."""

from ddz_app.cli import run

if __name__ == "__main__":
    run("play")
