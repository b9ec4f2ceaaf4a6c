"""The real prompt, through a pseudo-terminal and as in a notebook."""

import os
import pty
import re
import select
import signal
import termios

import pandas as pd
import pytest

import simlab
from simlab.experiment.asking import respondents
from simlab.experiment.asking.pair_view import DIFFERENT, side_by_side
from simlab.experiment.running import questions
from simlab.lib import console

TITLE, CLEAR = "\x1b]0;owned\x07", "\x1b[2J"


class Terminal:
    def __init__(self, spawn, wait_for, *words):
        self.end, theirs = pty.openpty()
        env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
        self.process = spawn(*words, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        self.theirs, self.wait_for, self.shown, self.keys = theirs, wait_for, "", 0

    def read(self):
        while select.select([self.end], [], [], 0)[0]:
            self.shown += os.read(self.end, 10**6).decode(errors="replace")
        return self.shown

    def question(self):
        """The ids of the pair, once the prompt waits for a key."""
        self.wait_for(lambda: self.read().count("s stop >") > self.keys or self.process.poll() is not None)
        assert self.process.poll() is None, self.shown
        self.wait_for(lambda: not termios.tcgetattr(self.theirs)[3] & termios.ICANON)
        return tuple(re.findall(r"c\d+", self.shown.rpartition(" of ")[2]))

    def press(self, key):
        pair = self.question()
        os.write(self.end, key.encode())
        self.keys += 1
        return pair

    def status(self):
        self.wait_for(lambda: self.read() and self.process.poll() is not None)
        self.read()
        os.close(self.end)
        os.close(self.theirs)
        return self.process.returncode


def on_disk():
    rows = pd.read_csv("out/answers.csv", dtype=str)
    return [((a, b), answer) for a, b, answer in rows[["left_id", "right_id", "answer"]].to_numpy()]


def test_a_killed_prompt_goes_on_with_nothing_lost_and_records_stay_text(customers, spawn, wait_for, root):
    hostile = customers.table.assign(name=customers.table["name"] + f" {TITLE}{CLEAR}[red]")
    hostile.rename(columns={"address": f"address{CLEAR}"}).to_csv("list.csv", index=False)
    command = root / "run.py", "--dataset", "list.csv", "--ask", 6, "--audit", 2, "--apply"

    killed = Terminal(spawn, wait_for, *command)
    first, second, _, again, third = map(killed.press, "yybnu")
    unanswered = killed.question()
    killed.process.send_signal(signal.SIGKILL)
    assert (killed.status(), again) == (-signal.SIGKILL, second)
    assert on_disk() == [(first, "1"), (second, "0"), (third, "unsure")]

    interrupted = Terminal(spawn, wait_for, *command)
    assert interrupted.press("N") == unanswered
    interrupted.press("\x03")
    assert (interrupted.status(), on_disk()[3:]) == (130, [(unanswered, "0")])
    assert ("run again with --ask 5" in interrupted.shown, "same command" in interrupted.shown) == (True, False)

    finished = Terminal(spawn, wait_for, *command)
    pairs = list(map(finished.press, "ynynynys"))
    assert finished.status() == 0, finished.shown
    assert [pair for pair, _ in on_disk()] == [first, second, third, unanswered, *pairs[:7]]
    assert len(dict(on_disk())) == 11
    assert pd.read_csv("out/answers.csv")[["purpose", "by"]].to_numpy().tolist()[-2:] == [
        ["teach", "person"],
        ["audit", "person"],
    ]
    shown = killed.shown + finished.shown
    assert (TITLE in shown, CLEAR in shown, r"\x1b]0;owned\x07\x1b[2J[red]" in shown) == (False, False, True)


def test_typing_yes_in_full_does_not_stop_the_questions(customers, monkeypatch):
    monkeypatch.setattr(questions, "respondent_for", lambda _: respondents.AtTerminal())
    monkeypatch.setattr("click.getchar", iter(["y", "e", "s", "\r", "\x1b[B", "n", ""]).__next__)
    simlab.run_study("list.csv", ask=9, measures="indel")
    assert [answer for _, answer in on_disk()] == ["1", "0"]


def test_a_notebook_asks_by_input_until_it_gets_an_answer(customers, monkeypatch):
    typed, shown = iter(["what?", "yes", "n", "back", "Not sure", "n", "stop"]), []
    monkeypatch.setattr(console, "is_jupyter", True)
    monkeypatch.setattr(console, "print", lambda *things, **_: shown.extend(things))
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    simlab.run_study("list.csv", ask=9, audit=9)
    assert [answer for _, answer in on_disk()] == ["1", "unsure", "0"]
    titles = [each.title.plain for each in shown if hasattr(each, "columns")]
    assert titles == [f"Question {n} of 9" for n in (1, 2, 3, 2, 3, 4)]


@pytest.mark.parametrize(
    ("left", "right", "marked"),
    [
        ({"name": "Ada J. Maple"}, {"Name": "maple, ada"}, [["J."], []]),
        ({"street": "5 Mill Lane"}, {"street": "15 Mill Ln"}, [["5", "Lane"], ["15", "Ln"]]),
        ({"street": "5 Mill Lane"}, {"street": ""}, [[], []]),
        ({"title": "Red Dust"}, {"film": "Dust"}, [["Red"], []]),
        ({"名": "山田太郎"}, {"名": "山田次郎"}, [["太"], ["次"]]),
    ],
)
def test_the_words_that_differ_are_marked(left, right, marked):
    columns = side_by_side("", ["a", "b"], [left, right]).columns[1:3]
    found = [
        [cell.plain[span.start : span.end] for cell in it.cells for span in cell.spans if span.style == DIFFERENT]
        for it in columns
    ]
    assert found == marked
