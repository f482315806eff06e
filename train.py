"""The same as `ddz train`; see `python train.py --help`."""

from ddz_app.cli import run

if __name__ == "__main__":
    run("train")
