"""The paper: whom it is about, its mathematics, its methods for each truth, and what it does with users' text."""

import re
import shlex
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr, t, ttest_1samp

import simlab
from simlab.lib import InputError
from simlab.report import citations, latex
from simlab.report.formulas import SIZES, SYMBOLS, NotMathematics, checked
from simlab.report.paper import method, to_latex
from simlab.similarities.lookup import catalogue

QUICK = {"repeats": 1, "jobs": 1, "log_level": "error"}
MINE = r'''
import numpy as np

def first(a, b, columns=1):
    """It looks at only the first few columns."""
    return np.abs(a - b)[:columns].sum()

first.title = "leading distance"
first.formula = r"\sum_{i \le \mathit{columns}} |a_i - b_i|"
'''
VARIANTS = ["full=mine.py:first", "wide=mine.py:first:columns=2"]


def table(rng, n=60):
    """Only the second column tells the class."""
    y = np.arange(n) % 2
    return pd.DataFrame({"noise": rng.normal(size=n), "signal": rng.normal(9 * y), "label": y})


def rows(paper, label):
    """A table's cells, by the first of each row."""
    body = paper.partition(rf"\label{{{label}}}")[2].partition(r"\midrule")[2].partition(r"\bottomrule")[0]
    body = re.sub(r"\\textbf\{(.*?)\}", r"\1", body).replace("$-$", "-")
    cells = [line.removesuffix(r" \\").split(" & ") for line in body.splitlines() if " & " in line]
    return {first: rest for first, *rest in cells}


def command(paper):
    lines = re.findall(r"\\texttt\{(.*)\}\}\\par", paper.partition("This command")[2].partition("end{flushleft}")[0])
    typed = re.sub(r"\\symbol\{(\d+)\}", lambda found: chr(int(found[1])), "\n".join(lines).replace("\\ ", " "))
    return shlex.split(typed.replace("-{}", "-").replace(r"\textquotesingle{}", "'").replace("\\\n", ""))


def test_it_is_about_the_measure_named_first_though_a_variant_wins(folder, rng):
    Path("mine.py").write_text(MINE)
    results = simlab.run_study(table(rng), measures=VARIANTS, rivals="euclidean", scale="none", **QUICK)
    paper, answer = to_latex(results), results.answers["DATA"]
    assert answer.subject == "wide"
    ours = answer.standing("full").mean
    against, ablation = rows(paper, "tab:answer-data"), rows(paper, "tab:ablation-data")
    assert list(against) == ["Euclidean distance", "Leading distance"]
    assert list(ablation) == ["Leading distance", "Variant “wide”"]
    assert against["Euclidean distance"][1].startswith(f"+{1 - ours:.3f} (")
    assert f"Euclidean distance was significantly better: it scored {1 - ours:.3f} higher" in paper
    assert paper.index("Euclidean distance was significantly") < paper.index(r"\subsection{Ablation}")
    assert r"d(a,b)=\sum _{i\le \mathit{columns}}|a_{i}-b_{i}|" in paper


def test_a_suite_shows_every_measure_and_refers_to_every_table_and_figure(cli, rng):
    Path("mine.py").write_text(MINE + 'first.param_grid = {"columns": [1, 2]}')
    Path("suite").mkdir()
    for i in range(5):
        table(rng, 24).to_csv(f"suite/Set{i}.csv", index=False)
    rivals = "euclidean manhattan chebyshev cosine gower l0 canberra minkowski:p=3"
    flags = f"--dataset suite --measure mine.py:first:columns=1,2 --rivals {rivals} --scale none --jobs 1"
    results = simlab.load_results(cli(flags).files[-1])
    paper = to_latex(results, {None: "plot"})
    assert (
        set(re.findall(r"\\label\{(.+?)\}", paper)) == set(re.findall(r"\\ref\{(.+?)\}", paper)) >= {"fig:sensitivity"}
    )
    scores = rows(paper, "tab:measures")["Set0"] + rows(paper, "tab:measures-2")["Set0"]
    means = results.overall.means["SET0"]
    assert scores == [f"{means[name]:.3f}" for name in results.datasets["SET0"].measures]
    answer = results.answers["SET0"]
    counts = results.results[answer.cell][answer.subject].chosen["columns"]
    assert rows(paper, "tab:chosen")["Set0"] == [f"2 [{counts['2']}/{sum(counts.values())}]"]
    assert rows(paper, "tab:datasets")["Set0"] == ["24", "2", "0", "2", "label"]
    assert not re.search(r"\d more|numba|minkowski:p", paper.partition(r"\section{Results}")[2])


def test_the_included_figure_is_the_file_that_is_written(cli):
    cli("--dataset patients.csv --label outcome --measure gower --k 1,3 --repeats 1")
    cli("", analysis=True)
    (file,) = re.findall(r"\\includegraphics\{(.+?)\}", next(Path("out").glob("paper_*.tex")).read_text("utf-8"))
    assert Path("out", f"{file}.pdf").read_bytes().startswith(b"%PDF")


def test_a_gradient_is_repeated_from_its_methods_and_from_its_command(cli, folder, rng):
    ids, names = [f"site{i}" for i in range(12)], [f"v{i}" for i in range(9)]
    counts = pd.DataFrame(rng.poisson(2, (12, 5)), ids, list("abcde"))
    soil = pd.DataFrame(rng.normal(size=(12, 9)), ids, names).assign(use=["hay", "wood"] * 6)
    counts.to_csv("the counts.csv")
    soil.to_csv("soil.csv")
    flags = f"--reference {folder}/soil.csv --measure aitchison jaccard:presence=true --dataset"
    paper = to_latex(simlab.load_results(cli(flags, f"{folder}/the counts.csv").files[-1]))
    assert "We standardised “v0”, “v1”, “v2”, “v3”, “v4”, “v5”, “v6”, “v7” and “v8”" in paper
    assert "We turned “use” into one unscaled column of 0 and 1 for each category." in paper
    assert "each share of 0 is replaced by half the smallest positive share" in paper
    assert ("by Mantel's one-sided test" in paper, "same $t$ test" in paper) == (True, False)
    assert not re.search(f"training|one-hot|left out|missing number|judgements|{folder.name}", paper)

    numbers = soil[names]
    true = pdist(np.c_[(numbers - numbers.mean()) / numbers.std(ddof=1), pd.get_dummies(soil["use"], dtype=float)])
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    logs = np.log(np.where(shares > 0, shares, shares[shares > 0].min() / 2))
    by_hand = {
        "Aitchison distance": pdist(logs - logs.mean(axis=1, keepdims=True)),
        "Jaccard distance on presences": pdist(counts > 0, "jaccard"),
    }
    printed = rows(paper, "tab:answer-the-counts")
    for title, distances in by_hand.items():
        assert printed[title][0] == f"{spearmanr(distances.round(9), true).statistic:.3f}"
    again = simlab.load_results(cli("--no-cache", *command(paper)[2:]).files[-1])
    assert rows(to_latex(again), "tab:answer-the-counts") == printed


def test_a_bundled_table_is_said_to_lack_rows():
    paper = method(simlab.run_study("uci:cleveland", measures="gower", **QUICK))
    assert r"It comes from the UCI Machine Learning Repository~\cite{uci}" in paper
    assert r"\emph{cleveland} lacks the original's rows that have a missing value" in paper


@pytest.mark.parametrize(("name", "cited"), [("Coffee", True), ("Kettle", False)])
def test_series_are_credited_to_the_archive_only_under_one_of_its_names(folder, rng, name, cited):
    Path(name).mkdir()
    for side in "TRAIN", "TEST":
        np.savetxt(f"{name}/{name}_{side}.tsv", np.c_[np.arange(12) % 2, rng.normal(size=(12, 8))], delimiter="\t")
    paper = method(simlab.run_study(name, measures="euclidean", **QUICK))
    assert (rf"\emph{{{name}}}" in paper, "UCR Time Series Archive" in paper) == (True, cited)


def test_scaffolds_are_defined_and_counted():
    pytest.importorskip("rdkit")
    rings = "c1ccccc1", "C1CCCCC1", "C1CCCC1", "c1ccncc1", "C1CC1", "O"
    molecules = pd.DataFrame({"smiles": ["C" * n + it for it in rings for n in range(1, 5)], "label": [0, 1] * 12})
    paper = method(simlab.run_study(molecules, kind="molecules", group="scaffold", measures="morgan", **QUICK))
    assert "Molecules with the same Bemis--Murcko scaffold" in paper
    assert "In all, the records formed 6 groups." in paper
    assert f"RDKit {version('rdkit')}." in paper


def test_a_search_engines_run_is_not_said_to_have_been_trained(folder, root):
    questions = root / "examples/questions"
    judged = pd.read_csv(questions / "qrels/test.tsv", sep="\t").to_numpy()
    Path("engine.trec").write_text("".join(f"{query} Q0 {document} 1 1.0 mine\n" for query, document, _ in judged))
    paper = method(simlab.run_study(questions, measures="engine.trec", rivals="none", log_level="error"))
    assert "Its ranked results were computed elsewhere" in paper
    assert not re.search("train|fitting|rounded|random order", paper)


def test_every_formula_and_reference_of_the_catalogue_is_typeset(typeset, root):
    lines = []
    for name, measure in catalogue().items():
        own = vars(measure)
        assert (bool(own["title"]), bool(checked(own["formula"]))) == (True, True), name
        said = [own.get("_legend", ""), *(vars(each).get("_notation", "") for each in measure.__mro__)]
        said = latex.prose(" ".join([*said, *(it for _, it in measure._switches.values())]))
        assert r"\$" not in said, name
        lines += [latex.text(own["title"]), latex.equation(own["formula"]), said, ""]
    lines += [f"${checked(f'x^{each} {each}_1^2')}$" for each in sorted(SYMBOLS - {"["})]
    lines += [f"${checked(each + '(')}$" for each in SIZES] + [latex.text(" ".join(latex.LATIN))]
    files = "similarities/catalogue", "data/bundled", "report"
    entries = "".join((root / each / "references.bib").read_text("utf-8") for each in files)
    typeset(latex.paragraphs(lines) + r"\nocite{*}", entries, "twocolumn")
    assert len({each.title for each in catalogue().values()}) == len(catalogue())


@pytest.mark.parametrize(
    "formula",
    [
        *(r"\input{notes}", r"\def\x{1}", "a$b", "a % b", "a & b", "#1", "a^^5cx", r"a \\ b", "字", r"\text{\par}"),
        *("{a", "a}", "a^", "a^b^c", "a^b'", r"\frac{a}", r"\left( a", r"a \right)", r"\left a \right)", r"\sqrt[3"),
        *("{" * 50 + "}" * 50, "a" * 2000),
    ],
    ids=lambda formula: formula[:16],
)
def test_a_formula_that_could_run_or_break_the_build_is_refused(formula):
    with pytest.raises(NotMathematics):
        checked(formula)


def test_a_users_text_stays_text(typeset, rng):
    def mine(a, b):
        r"""Costs $5 or $6, with $\alpha_1$ but not $\undefined$, 100% \end{document} 距離 🙂."""
        return np.abs(a - b).sum()

    mine.title, mine.formula = r"\undefined & #1 ---", "x^2^3\n\\undefined"
    mine.citation = r"@misc{me, author = {J. M{\"u}ller}, title = {\undefined{R} & D_1 ^^5c 距離}, year = {2020}}"
    data = table(rng).rename(columns={"label": r"\undefined}"})
    results = simlab.run_study({"a_b%": data}, r"\undefined}", measures=mine, rivals="gower", scale="none", **QUICK)
    paper = to_latex(results)
    text = " ".join(typeset(paper, citations.to_bibtex(results, paper)).split())
    assert r"with $\alpha _{1}$ but" in paper
    assert "% This formula is printed as text, since a symbol has two superscripts" in paper
    for words in r"\undefined & #1", r"100% \end{document} [U+8DDD]", "R & d 1":
        assert words in text


def test_a_subclass_does_not_take_its_parents_title_or_formula(rng):
    class Roots(catalogue()["manhattan"]):
        def encode(self, records):
            return np.cbrt(super().encode(records))

    paper = method(simlab.run_study(table(rng), measures=Roots, rivals="none", **QUICK))
    assert ("Manhattan" in paper, "It is defined by its code." in paper) == (False, True)


@pytest.mark.parametrize("scores", ["0.04", "4"])
def test_published_error_rates_are_refused_or_turned_into_accuracies(folder, scores):
    Path("theirs.csv").write_text(f"name,Forest\nuci-iris,{scores}\niris,{scores}\n")
    with pytest.raises(InputError, match=r"may hold error rates.* --published theirs\.csv:errors=true"):
        simlab.run_study("uci:iris", measures="gower", published="theirs.csv", **QUICK)
    results = simlab.run_study("uci:iris", measures="gower", published="theirs.csv:errors=true", **QUICK)
    assert "published 0.960 for Forest" in to_latex(results)
    results = simlab.run_study("uci:iris", measures="gower", published="theirs.csv:errors=false", **QUICK)
    assert "published 0.040 for Forest" in to_latex(results)


def test_high_error_rates_on_a_hard_dataset_are_not_shown(folder, rng):
    Path("theirs.csv").write_text("name,Forest\ndata,0.85\n")
    data = pd.DataFrame(rng.normal(size=(80, 2))).add_prefix("x").assign(label=np.tile(list("abcdefgh"), 10))
    results = simlab.run_study(data, measures="gower", published="theirs.csv", **QUICK)
    assert (results.published.scores, "Forest" in to_latex(results)) == ({}, False)
    assert "errors=true" in results.summary()


def test_it_says_where_the_tuning_was_unequal_and_which_records_were_kept_together():
    def capped(a, b, cap=2.0):
        return np.minimum(np.abs(a - b), cap).sum()

    capped.param_grid = {"cap": [1.0, 2.0, 4.0]}
    settings = {"measures": capped, "rivals": "manhattan", "scale": "standard", "tune": True, "repeats": 1}
    results = simlab.run_study({"glass": "uci:glass", "sonar": "uci:sonar"}, **settings)
    paper, sizes = to_latex(results), pd.Series(results.procedures["GLASS"].groups).value_counts()
    assert "tuned over 3 settings, and no rival had a parameter other than $k$ to tune." in paper
    assert rf"This concerned {sizes[sizes > 1].sum()} records on \emph{{glass}}." in paper
    assert r"On \emph{sonar}, stretches of consecutive records stayed on one side of each split." + "\nA check" in paper
    assert r"\max(4, \lfloor 20 w \rfloor)$ of them" in paper


def test_it_says_who_beat_a_measure_that_the_subject_did_not(rng):
    data = table(rng, 200).assign(signal=lambda it: rng.normal(3 * it["label"]))
    data["weak"] = rng.normal(data["label"])
    by_column = {name: lambda a, b, i=i: abs(a[i] - b[i]) for i, name in ((2, "subject"), (1, "sharp"), (2, "alike"))}
    mine = {"subject": by_column.pop("subject")}
    results = simlab.run_study(data, "label", measures=mine, rivals=by_column, scale="none", **QUICK)
    assert results.answers["DATA"].beaten_by["alike"] == "sharp"
    assert r"\emph{alike} was ruled out by Hsu's one-sided test against \emph{sharp}," in to_latex(results)


@pytest.mark.parametrize("others", [[], ["wine", "thyroid", "cleveland", "iris"]])
@pytest.mark.parametrize("rivals", ["none", "euclidean"])
def test_the_test_against_guessing_is_repeated_from_the_methods(others, rivals):
    data = {name: f"uci:{name}" for name in ["hepatitis", *others]}
    results = simlab.run_study(data, measures="cosine", rivals=rivals, scale="standard", tune=True, **QUICK)
    assert "$s^2 (1/m + 1/n)$" in method(results)
    found = results.predictions().query("dataset == 'HEPATITIS'")
    gains = (found["cosine"] == found["truth"]).astype(int) - (found["truth"] == "live")
    plain = ttest_1samp(gains, 0)
    assert plain.pvalue < 0.05 < 2 * t.sf(plain.statistic / np.sqrt(2), len(gains) - 1)
    assert results.answers["HEPATITIS"].standing("cosine").guessing


def test_a_paper_on_answers_says_how_their_pairs_were_drawn_and_who_answered(customers, typeset):
    how = {"measures": ["auto", "jaro-winkler"], "oracle": customers.same}
    taught = simlab.run_study("list.csv", ask=20, **how).to_latex()
    assert ("was not measured" in taught, "Clopper" in taught, "no verdicts" in taught) == (True, False, True)
    answers = pd.read_csv("out/answers.csv")
    answers.assign(by="person").to_csv("out/answers.csv", index=False)
    results = simlab.run_study("list.csv", audit=30, **how)
    text = " ".join(typeset(paper := results.to_latex(), citations.to_bibtex(results, paper)).split())
    audit = results.answers["LIST"].thresholds["auto"].audit
    for claim in [
        "20 pairs drawn to teach the measures, answered by a person",
        "30 pairs drawn to audit them, answered by a function",
        "simple random sample",
        "sign test",
        "did not estimate recall",
        f"{audit.true} of a sample of {audit.asked} were true",
    ]:
        assert claim in text
    assert "t test" not in text
