"""Where a study of answers asks: to teach, before its measures' steps, and to audit, after them."""

from dataclasses import replace

import numpy as np

from simlab.data.answers.replies import AUDIT, TEACH, Replies
from simlab.evaluation.audit import Audit, Matched
from simlab.experiment.asking.interview import Interview, Questions
from simlab.experiment.asking.respondents import respondent_for
from simlab.experiment.asking.sheet import Sheet
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.running.collect import Collector
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import keeping
from simlab.lib import InputError, count, joined, log
from simlab.similarities.engine.resources import within_budget
from simlab.similarities.faults import MeasureError
from simlab.similarities.learners import Learner
from simlab.truths.answers import Answers
from simlab.truths.checked import Checked


class Questioner:
    def __init__(self, plan: Plan, truth: Answers, runner: Runner) -> None:
        """What would keep the answers from being saved, or from being used, is found before any is given."""
        self.plan, self.truth, self.runner, names = plan, truth, runner, [each.name for each in plan.measures]
        if truth.ask and not truth.audit and plan.study.apply and names[1:]:
            raise InputError(
                f"For --apply, only an audit can choose among {joined(names)}. Add --audit 100, or --rivals none."
            )
        asks = truth.ask or truth.audit
        self.interview = Interview(Sheet(truth.file), respondent_for(plan.study.oracle)) if asks else None

    def teach(self) -> Plan:
        """The plan, with what has been answered."""
        truth = self.truth
        if truth.ask and len(truth.replies.of(AUDIT).answered):
            log.warning("More teaching changes the matcher, so the audit may need a few more answers to count.")
        if truth.ask:
            with within_budget(self.runner.memory), keeping(self.runner.cache, ""):
                learners = list(map(self._learner, self.plan.measures))
                self._ask(truth.ask, TEACH, lambda replies, n: self._hardest(learners, replies, n))
        if not (truth.audit or len(truth.replies.known.pairs)):
            raise self._nothing_to_score
        if not len(truth.known.pairs):
            log.warning(f"No answer in {truth.file.side_file} teaches, so the matcher is a first guess. Add --ask 50.")
        return replace(self.plan, design=truth.design(chooses=False))

    def _learner(self, measure: NamedMeasure) -> Learner:
        log.info(f"Finding the likeliest pairs by {measure.name}.")
        try:
            return self.truth.learner(measure.estimator, measure.data or self.truth.data)
        except MeasureError as error:
            raise InputError(f"{measure.name} cannot run on {self.truth.data.name}. {error}") from error

    def _hardest(self, learners: list[Learner], replies: Replies, n: int) -> list[int]:
        """Any that wait in the file come first. Then the measures take turns, so that each is taught at its own edge.

        A question depends only on the seed and on the answers before it, so an interruption changes none.
        """
        pairs, turn = replies.waiting.teaching.rows["pair"].tolist()[:n], len(replies.teaching.answered)
        rng = np.random.default_rng([self.truth.seed, turn])
        for place in range(len(learners)):
            if share := -(-(n - len(pairs)) // (len(learners) - place)):
                asked, learner = np.r_[replies.answered, np.array(pairs, int)], learners[(turn + place) % len(learners)]
                pairs += learner.questions(replies.teaching.known, asked, share, rng)
        return pairs

    def audit(self, collector: Collector) -> None:
        """The collector then has the audit's scores, as far as there are answers, even after Ctrl-C."""
        truth, found = self.truth, collector.evaluated
        if not found:
            return
        matched = {name: Matched(each.kept["pairs"], each.kept["joined"]) for name, each in found.items()}
        draw = Audit(matched, truth.replies.teaching.answered, truth.file.originals.ids, truth.seed)
        try:
            if truth.audit:
                left = len(draw.questions(truth.replies.answered, truth.audit))
                if left < truth.audit:
                    log.info(f"The audit has {count(left, 'pair') if left else 'no pair'} left to ask about.")
                self._ask(left, AUDIT, lambda replies, n: draw.questions(replies.answered, n))
        finally:
            checked = Checked(truth, draw)
            plan = replace(collector.plan, cautions=[*collector.plan.cautions, *checked.late_cautions])
            rescored = {name: checked.rescored(name, each) for name, each in found.items()}
            collector.score_anew(replace(plan, truth=checked, design=checked.design(chooses=False)), rescored)
        if not len(checked.items):
            raise self._nothing_to_score
        if self.interview:
            log.info(f"To use these answers and ask nothing, give {truth.file.words} in place of --ask and --audit.")

    def _ask(self, n: int, purpose: str, questions: Questions) -> None:
        assert self.interview
        try:
            self.interview.ask(n, purpose, questions)
        finally:
            self.truth.file = replace(self.truth.file, replies=self.interview.sheet.replies)

    @property
    def _nothing_to_score(self) -> InputError:
        where = self.truth.file.path or "the answers"
        return InputError(f"There is no yes or no to go by in {where}. Fill some in, or add --ask 50.")
