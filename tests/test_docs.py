"""The manual's code runs: `python` blocks in order within a page, and `$ ddz` lines."""

import re
import shlex
from functools import partial
from pathlib import Path

import pytest
import tyro

from ddz_agents.learning import calibration
from ddz_agents.training.launch import launch
from ddz_app.commands.play import Play, make_app
from ddz_app.serving.listener import Listener
from ddz_env import OBSERVATION, Rules, load_rules
from support import ROOT

DOCS = ROOT / "docs"
SHORT_PATH = [DOCS / f"{name}.md" for name in ("index", "training", "evaluating", "plug-in")]
ENGLISH_OF = {ROOT / "README.zh-CN.md": ROOT / "README.md"} | {
    DOCS / "zh" / page.name: page for page in SHORT_PATH
}
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(DOCS.rglob("*.md"))]
MOST_DEALS = 50


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def with_a_small_budget(command, args):
    """The command as the manual gives it, but with less training and fewer deals."""
    if command == "train" and "--steps" not in args:
        steps = 2000 if "--resume" in args else 1000  # so that a resumed run has something left to do
        return [*args, "--steps", steps, "--ranks", 1, "--check-deals", 10]
    if command == "evaluate":
        deals = int(args[args.index("--deals") + 1]) if "--deals" in args else MOST_DEALS
        return [*args, "--deals", min(deals, MOST_DEALS)]
    return [*args, *["--deals", 20] * (command == "analyse")]


@pytest.fixture
def short_calibration(monkeypatch):
    """Thousands of games would take longer than the rest of a page, and no example depends on them."""
    play = calibration.self_play_turns
    monkeypatch.setattr(
        calibration,
        "self_play_turns",
        lambda policy, encoder, rules, games, seed: play(policy, encoder, rules, 50, seed),
    )


@pytest.mark.usefixtures("no_workers", "short_calibration")
@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere_and_the_code_runs(page, tmp_path, monkeypatch, printed):
    text, names = page.read_text("utf-8"), {}
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    if page in ENGLISH_OF:  # its code is the English page's, as the last test checks
        return
    monkeypatch.chdir(tmp_path)
    # A new process would spend longer on importing PyTorch than on the example.
    monkeypatch.setattr("ddz_app.commands.train.launch", partial(launch, in_process=True))
    for language, code in re.findall(r"```(python|console)\n(.*?)```", text, re.S):
        if saved_as := re.match(r"# (\w+\.py)\n", code):
            Path(saved_as[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(code, names)
        for command, *args in map(shlex.split, re.findall(r"^\$ ddz ([^#\n]*)", code, re.M)):
            if command == "play":  # it would never return
                with Listener("127.0.0.1", 0) as listener:
                    house = make_app(tyro.cli(Play, args=args), listener).state.lobby.house
                    assert Path(args[-1]).name in house.brains
            else:
                assert printed(command, *with_a_small_budget(command, args))


def test_the_observation_table_is_the_layouts():
    rows = [
        f"| `{name}` | {OBSERVATION[name].start} | {field.size} | {field.meaning} |"
        for name, field in OBSERVATION.fields.items()
    ]
    table = "\n".join(["| field | offset | size | meaning |", "|---|---|---|---|", *rows])
    assert table in (DOCS / "reference" / "environments.md").read_text("utf-8")


def test_the_table_of_rule_sets_has_every_option_as_the_presets_set_it():
    text = (DOCS / "rules.md").read_text("utf-8")
    heading, _, *rows = re.search(r"^\| option \| meaning .*?\n\n", text, re.M | re.S)[0].strip().splitlines()
    presets = [load_rules(name) for name in re.findall(r"`(.+?)`", heading)]
    cells = [[cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows]
    words = {True: "yes", False: "no"}
    assert {option: values for option, _, *values in cells} == {
        option: [words.get(getattr(rules, option), str(getattr(rules, option))) for rules in presets]
        for option in Rules.model_fields
    }


def test_the_short_path_has_under_5000_words():
    assert sum(len(page.read_text("utf-8").split()) for page in SHORT_PATH) < 5000


@pytest.mark.parametrize("chinese", ENGLISH_OF, ids=name_of)
def test_both_languages_give_the_same_code_and_figures(chinese):
    def facts(page):
        text = page.read_text("utf-8")
        blocks = re.findall(r"```\w+\n(.*?)```", text, re.S)
        without_comments = [re.sub(r" +# .*|/\*.*\*/", "", block) for block in blocks]
        return without_comments, re.findall(r"[\d.]+ ± [\d.]+", text)

    code, figures = facts(ENGLISH_OF[chinese])
    assert code and (code, figures) == facts(chinese)
