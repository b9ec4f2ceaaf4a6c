"""However a side file is laid out and saved, it gives the clean file's score or a refusal whose cure does."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from simlab import InputError

SEEDS = int(os.environ.get("SIMLAB_SEEDS", 12))
N = 24
SYNONYMS = {
    "left": ["item1", "Left ID", "id_a", "ltable_id"],
    "right": ["item2", "Right ID", "id_b", "rtable_id"],
    "rating": ["Similarity", "SCORE", "response", "mean"],
    "anchor": ["reference", "Query", "anchor_id", "head"],
    "closer": ["positive", "Nearer", "pos_id", "winner"],
    "farther": ["hard_negative", "Further", "neg_id", "loser"],
    "odd": ["odd_one_out", "Odd", "oddball", "odd_id"],
    "query": ["query-id", "qid", "Topic", "query_id"],
    "document": ["corpus-id", "docno", "DocID", "doc_id"],
    "grade": ["score", "label", "Rel", "gold"],
    "id": ["ID", "sample_id", "Id", "recordId"],
}
UNKNOWN = ["foo", "bar", "baz", "qux", "kolom", "wert", "eins", "zwei", "alpha", "beta"]
ASIDE = ["participant", "confidence", "rt", "trial_index", "date", "notes"]


@dataclass
class Study:
    setting: str
    side: pd.DataFrame
    """Its columns are called by their roles."""
    ids: list[str]
    """Those of its columns that hold ids."""
    others: dict = field(default_factory=lambda: {"data": "x.csv"})


def ids_of(style, n=N):
    first = {"from 0": 0, "rows from 0": 0, "from 1": 1, "rows from 1": 1, "large": 1001}.get(style)
    return np.array([f"s-{i}" if first is None else str(first + i) for i in range(n)], object)


def save_records(name, points, ids, style, rng):
    table = pd.DataFrame(points.round(4), columns=list("uvw"))
    if not style.startswith("rows"):
        table = table.assign(**{"code" if style == "codes" else "id": ids}).iloc[rng.permutation(len(table))]
    table.to_csv(name, index=False)


def study_of(form, style, rng):
    points, ids = rng.normal(size=(N, 3)), ids_of(style)
    noisy = squareform(pdist(points + 0.5 * rng.normal(size=points.shape)))
    save_records("x.csv", points, ids, style, rng)
    a, b, c = np.array([np.r_[i % N, rng.permutation(np.delete(np.arange(N), i % N))[:2]] for i in range(70)]).T
    b, c = np.where(noisy[a, b] < noisy[a, c], [b, c], [c, b])
    ratings = (6 - 1.2 * noisy[a, b]).clip(1, 5).round(rng.integers(2))
    if form == "ratings":
        return Study("ratings", pd.DataFrame({"left": ids[a], "right": ids[b], "rating": ratings}), ["left", "right"])
    if form == "texts":
        words = np.array(["".join(rng.choice(list("abcdef "), 9)).strip() + " z" for _ in range(N)], object)
        side = pd.DataFrame({"left": words[a], "right": words[b], "rating": ratings})
        return Study("ratings", side, [], {"measures": "levenshtein"})
    if form in ("triplets", "odd one out"):
        roles = ["anchor", "closer", "farther"] if form == "triplets" else ["left", "right", "odd"]
        return Study("triplets", pd.DataFrame(ids[np.c_[a, b, c]], columns=roles), roles)
    if form == "duplicates":
        first, second = np.arange(N).reshape(2, -1)
        save_records("x.csv", points[np.r_[first, first]] + 0.3 * rng.normal(size=(N, 3)), ids, style, rng)
        return Study("matches", pd.DataFrame({"left": ids[first], "right": ids[second]}), ["left", "right"])
    if form in ("relevance", "matches"):
        order, both = rng.permutation(N), {"data": "x.csv", "against": "y.csv"}
        save_records("y.csv", (points + 0.4 * rng.normal(size=(N, 3)))[np.argsort(order)], ids, style, rng)
        pairs = np.c_[np.r_[ids, ids], np.r_[ids[order], ids[np.roll(order, 1)]]]
        roles = ["query", "document"] if form == "relevance" else ["left", "right"]
        grades = np.repeat([2, 1] if form == "relevance" else [1, 0], N)
        return Study(form, pd.DataFrame(pairs, columns=roles).assign(grade=grades), roles, both)
    if form == "labels":
        side = pd.DataFrame({"id": ids, "outcome": np.where(points[:, 0] + rng.normal(size=N) > 0, "ill", "well")})
        return Study(
            "label_file", side, ["id"], {"data": "x.csv", "label": "outcome", "repeats": 1, "k": 3, "numeric": "u"}
        )
    variables = (points[:, :2] + 0.5 * rng.normal(size=(N, 2))).round(3)
    return Study("reference", pd.DataFrame({"id": ids, "ph": variables[:, 0], "depth": variables[:, 1]}), ["id"])


def respelled(cell, rng):
    ways = [cell.upper(), cell.replace("-", "_"), cell.replace("-", "-00"), f" {cell} "]
    return rng.choice(ways if "-" in cell else [f"{cell}.0", f"00{cell}", f" {cell} ", cell])


def with_more_columns(study, side, rng):
    """A reference's other columns are its variables, so it gets only those that measure nothing."""
    n, names = len(side), [*rng.permutation(UNKNOWN[5:]), *rng.permutation(ASIDE)]
    kinds = [np.full(n, "kept"), [f"a note on row {i}" for i in range(n)]]
    if study.setting != "reference":
        kinds += [rng.integers(1, 6, n), rng.integers(2, size=n), rng.random(n).round(3), rng.choice(list("pqr"), n)]
        kinds += [rng.permutation(side.iloc[:, 0].to_numpy())]
    chosen = rng.choice(len(kinds), rng.integers(3), replace=False)
    return side.assign(**{str(name): kinds[i] for name, i in zip(rng.choice(names, 2, False), chosen, strict=False)})


def with_gaps(study, side, rng):
    """Further rows, each without one of the cells that it needs. Gives the words for --missing too."""
    rows, gap = side.sample(3, random_state=rng).astype(object), str(rng.choice(["", "NA", "-999"]))
    for row in range(len(rows)):
        roles = ["id"] if "id" in study.side else list(study.side.columns)
        rows.iloc[row, rows.columns.get_loc(rng.choice(roles))] = gap
    is_unsaid = gap == "" or (gap == "NA" and study.ids)
    return pd.concat([side.astype(object), rows]), {} if is_unsaid else {"missing": [gap]}


def saved(side, rng):
    way = rng.choice(["csv", "tabs", "semicolons", "excel", "index", "title", "parquet", "json", "lines", "declared"])
    name = "side." + {"excel": "xlsx", "parquet": "parquet", "json": "json", "lines": "jsonl"}.get(way, "csv")
    if way == "excel":
        side.to_excel(name, index=False, startrow=2)
    elif way == "parquet":
        side.astype(str).to_parquet(name, index=False)
    elif way in ("json", "lines"):
        side.to_json(name, orient="records", lines=way == "lines")
    else:
        side = side.map(lambda it: str(it).replace(".", ",") if isinstance(it, float) and way == "semicolons" else it)
        separator = {"tabs": "\t", "semicolons": ";", "declared": "|"}.get(way, ",")
        text = side.reset_index(drop=True).to_csv(sep=separator, index=way == "index")
        text = {"title": "Judgements of March\n\n", "declared": "sep=|\n"}.get(way, "") + text + "\n"
        Path(name).write_text(text, "utf-8-sig", newline=rng.choice(["\n", "\r\n"]))
    return name


def changed(study, rng):
    """The file, the name that each role's column got, and any settings that it needs."""
    side, settings = with_more_columns(study, study.side, rng), {}
    if rng.random() < 0.5:
        side = side.assign(**{role: [respelled(cell, rng) for cell in side[role]] for role in study.ids})
    if rng.random() < 0.5:
        side, settings = with_gaps(study, side, rng)
    spelling, unknown_share = rng.integers(5), rng.choice([0, 0.4, 1])
    names = {role: [*SYNONYMS[role], role][spelling] for role in study.side if role in SYNONYMS}
    names |= {
        role: str(new)
        for role, new in zip(names, rng.permutation(UNKNOWN[:5]), strict=False)
        if rng.random() < unknown_share
    }
    side = side.iloc[rng.permutation(len(side)), rng.permutation(side.shape[1])]
    return saved(side.rename(columns=names), rng), names, settings


def is_right(cure, study, names, style):
    """Whether a cure's words say what the file really holds."""
    words = cure[study.setting].partition(":")[2]
    said = dict(each.split("=") for each in words.split(",") if "=" in each)
    roles = {role: column for role, column in said.items() if role != "id" or "id" in names}
    truths = [names]
    if "left" in names and "against" not in study.others:
        truths.append(names | {"left": names["right"], "right": names["left"]})
    key = {"rows from 0": "row0", "rows from 1": "row1", "codes": "code"}.get(style, "id")
    ours = cure["data"].partition("=")[2] if "data" in cure else key if "id" in names else said.get("id", key)
    return ours == key and any(all(it.get(role, "none") == column for role, column in roles.items()) for it in truths)


FORMS = ["ratings", "texts", "triplets", "odd one out", "relevance", "matches", "duplicates", "labels", "reference"]
STYLES = ["words", "codes", "from 0", "from 1", "large", "rows from 0", "rows from 1"]


@pytest.mark.parametrize("form", FORMS)
def test_a_changed_file_gives_the_clean_score_or_a_refusal_whose_cure_does(folder, score, cures, form):
    def attempt(settings):
        try:
            return score(**settings)
        except InputError as error:
            return error

    read = refused = 0
    for seed in range(SEEDS):
        rng, style = np.random.default_rng([seed, FORMS.index(form)]), STYLES[seed % len(STYLES)]
        study = study_of(form, style, rng)
        study.side.to_csv("clean.csv", index=False)
        clean = score(**study.others, **{study.setting: "clean.csv"})
        for _ in range(3):
            file, names, settings = changed(study, rng)
            settings = study.others | settings | {study.setting: file}
            while isinstance(found := attempt(settings), InputError):
                right = [cure for cure in cures(found) if is_right(cure, study, names, style)]
                if not right and "written alike" in str(found):
                    right = [{study.setting: f"{file}:{','.join(map('='.join, names.items()))}"}]
                assert right, (seed, names, str(found))
                assert settings | right[0] != settings
                settings, refused = settings | right[0], refused + 1
            assert found == pytest.approx(clean), (seed, settings)
            read += settings[study.setting] == file
    print(f"{form}: {read} of {3 * SEEDS} files were read as they were, and {refused} refusals were cured")
    assert read > SEEDS / 2
