"""Putting a study's questions, one at a time or else all at once in the file."""

from collections.abc import Callable
from typing import TypeAlias

from simlab.data.answers.replies import AUDIT, OPEN, SPREADSHEET, Replies
from simlab.data.side.asked import ANSWER
from simlab.experiment.asking.respondents import BACK, STOP, Person, Respondent
from simlab.experiment.asking.sheet import Sheet
from simlab.lib import Unanswered, count, log, tell_notes

ENOUGH = 50
"""The answers that usually teach a matcher well."""
Questions: TypeAlias = Callable[[Replies, int], list[int]]
"""Given the answers so far, up to so many pairs to ask about next."""


class Interview:
    def __init__(self, sheet: Sheet, respondent: Respondent | None) -> None:
        self.sheet, self.respondent, self.stopped = sheet, respondent, False
        if earlier := len(sheet.replies.answered):
            way_out = " To go on with just those, answer stop." if isinstance(respondent, Person) else ""
            tell_notes([f"{sheet.path} has {count(earlier, 'answer')} already, and new ones are added.{way_out}"])

    def ask(self, n: int, purpose: str, questions: Questions) -> None:
        """Each answer is on disk before the next question. After "stop", nothing more is asked."""
        if self.stopped or not n:
            return
        if not self.respondent:
            self._leave(questions(self.sheet.replies, n), purpose)
            return
        done: list[int] = []
        try:
            self._converse(self.respondent, n, purpose, questions, done)
        except NotImplementedError:  # A notebook that is run unattended takes no input.
            self._leave(questions(self.sheet.replies, n), purpose)
        except KeyboardInterrupt:
            self.stopped = True
            raise
        finally:
            said = f"Added {count(len(done), 'answer')} to {self.sheet.path}."
            if self.stopped:
                words = f"{_flag(purpose)} {n - len(done)}{', and no --ask' * (purpose == AUDIT)}"
                log.warning(f"{said} To go on, run again with {words}.", extra={"heading": ""})
            else:
                log.info(said)

    def _converse(self, respondent: Respondent, n: int, purpose: str, questions: Questions, done: list[int]) -> None:
        sheet, again = self.sheet, list[int]()
        title = "Audit" if purpose == AUDIT else "Question"
        while len(done) < n and not self.stopped:
            if not (pairs := again or questions(sheet.replies, 1)):
                log.info("No pair is left to ask about.")
                return
            said, again = respondent.reply(sheet.file.originals, pairs[0], f"{title} {len(done) + 1} of {n}"), []
            if said == STOP:
                self.stopped = True
            elif said != BACK:
                sheet.put(pairs, said, purpose, respondent.by)
                done += pairs
            elif done and sheet.undone():
                again = [done.pop()]

    def _leave(self, pairs: list[int], purpose: str) -> None:
        """The study ends here, so that nothing is built on questions that have no answers."""
        if not pairs:
            return
        self.sheet.put(pairs, OPEN, purpose, SPREADSHEET)
        rows = self.sheet.replies.waiting.rows
        first = rows["line"][rows["pair"].isin(pairs)].min()
        is_short = purpose != AUDIT and len(self.sheet.replies.teaching.rows) < ENOUGH
        rounds = f"The same command then asks more, and about {ENOUGH} in all make a good matcher. " * is_short
        raise Unanswered(
            f"There is no terminal to ask in, so {self.sheet.path} has {count(len(pairs), 'question')} for you, "
            f"from row {first}. In its column {ANSWER}, write yes, no or unsure for each, and save it as CSV. "
            f"{rounds}When you are done, run with {self.sheet.file.words} in place of {_flag(purpose)}."
        )


def _flag(purpose: str) -> str:
    return "--audit" if purpose == AUDIT else "--ask"
