"""The docs' examples run, and their links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from disfl_stream import clean
from tests.support import run, server, speak_words

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
)
def test_python_examples_print_what_their_comments_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print.*  # (.*)", code, re.MULTILINE)


def test_the_table_of_levels_is_true():
    page = (DOCS / "command-line.md").read_text()
    spoken = re.search(r'Also removes \| "(.*)" \|', page)[1]
    rows = re.findall(r"^\| `(verbatim|light|standard|tidy)`.*\| (.*) \|$", page, re.MULTILINE)
    assert len(rows) == 4
    assert [(level, clean(spoken, level=level)) for level, _ in rows] == rows


def test_the_python_subscriber_prints_clean_lines():
    with server() as running:
        speak_words(running, "main", "Um, we we need it.")
        arguments = [
            sys.executable,
            DOCS / "examples" / "subscriber.py",
            f"ws://127.0.0.1:{running.port}/rooms/main?since=0",
        ]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as subscriber:
            line = subscriber.stdout.readline()
            subscriber.kill()
    assert line == "We need it.\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_is_on_the_command_lines_page():
    options = set(re.findall(r"--[a-z-]+", run("--help").stdout)) - {"--help", "--version"}
    assert options <= set(re.findall(r"--[a-z-]+", (DOCS / "command-line.md").read_text()))


def test_the_readmes_example_is_true_and_ci_runs_its_test_command():
    readme = (ROOT / "README.md").read_text()
    said, caption = re.search(r"Said: +(.*)\n +Caption: +(.*)", readme).groups()
    assert clean(said) == caption
    assert re.search(r"^ +(.*pytest)$", readme, re.MULTILINE)[1] in (ROOT / ".ci" / "run").read_text()
