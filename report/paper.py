"""paper.tex: the method as it was run, and the table across datasets."""

from collections.abc import Iterable

import numpy as np

from simlab.evaluation.score import score_title
from simlab.experiment.results.findings import Findings
from simlab.report.exports import PREAMBLE, latex_text
from simlab.report.methods import method
from simlab.report.numbers import Numbers, p_value
from simlab.report.suite import Suite

MOST_COLUMNS = 8


def to_latex(results: Findings) -> str:
    table = [across_datasets(Suite(results, results.overall))] if results.overall else []
    return "\n\n".join([PREAMBLE, method(results), *table]) + "\n"


def across_datasets(suite: Suite) -> str:
    """A booktabs table of datasets by measures."""
    names, total = suite.foremost(MOST_COLUMNS), len(suite.ranking)
    ranks = [each for each in suite.overall.ranking if each.measure in names]
    score, subject = suite.overall.score, suite.overall.subject

    def line(title: str, cells: Iterable[str]) -> str:
        return " & ".join([latex_text(title), *cells]) + r" \\"

    def numbers(values: list[float]) -> list[str]:
        form = Numbers.of(score, values)
        return ["--" if np.isnan(each) else latex_text(form.plain(each)) for each in values]

    body = []
    for dataset, row in suite.scores[names].iterrows():
        best = (suite.sign * row).max() - 1e-12
        cells = zip(suite.sign * row >= best, numbers(list(row)), strict=True)
        body.append(line(str(dataset), (rf"\textbf{{{text}}}" if bold else text for bold, text in cells)))
    foot = [line("Mean", numbers([it.mean for it in ranks])), line("Mean rank", (f"{it.rank:.2f}" for it in ranks))]
    if ranks[0].relative:
        foot[0] = line("Ratio to the best", (f"{it.relative:.3f}" for it in ranks))
    notes = [f"Mean {score_title(suite.overall.score)} on each dataset. The best shown in a row is bold."]
    if len(names) < total:
        kept = "ours, the baseline" if suite.overall.own else "the baseline"
        notes.append(f"Of {total} measures, {len(names)} are shown: {kept} and the strongest. Ranks are among all.")
    if any(each.datasets != len(suite.means) for each in ranks):
        foot.append(line("Datasets", (str(each.datasets) for each in ranks)))
        notes.append("A dash marks a measure that did not run, and its mean is over the other datasets.")
    if any(verdicts := [suite.verdicts.get(name) for name in names]):
        foot.append(line("Wins/ties/losses", (f"{it.wins}/{it.ties}/{it.losses}" if it else "" for it in verdicts)))
        foot.append(line("Corrected p", (latex_text(p_value(it.p or 0)) if it else "" for it in verdicts)))
        notes.append(f"The last two rows set {subject} against each column, by Wilcoxon's test with Holm's correction.")
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{latex_text(' '.join(notes))}}}", r"\label{tab:measures}"]
    lines += [r"\begin{adjustbox}{max width=\linewidth,max totalheight=0.85\textheight}"]
    lines += [rf"\begin{{tabular}}{{l{'r' * len(names)}}}", r"\toprule", line("Dataset", map(latex_text, names))]
    lines += [r"\midrule", *body, r"\midrule", *foot, r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}"]
    return "\n".join([*lines, r"\end{table}"])
