"""What users are told of a threshold for matches."""

from collections.abc import Mapping

from simlab.evaluation.details import Threshold


def shortfall(it: Threshold) -> str:
    """Why the data does not support the precision that was asked for, if it does not, as the end of a sentence."""
    if it.asked and not it.reachable:
        return (
            f"no threshold reaches it on enough pairs. The most precise one had {it.precision:.3f} on held-out entities"
        )
    if it.asked and (it.precision_high or 0) < it.asked:
        return f"its threshold had only {it.precision:.3f} on held-out entities"
    return ""


def refusal(thresholds: Mapping[str, Threshold], name: str) -> str:
    """Why a measure's threshold must not be put to work, if it must not."""
    if not (reason := shortfall(it := thresholds[name])):
        return ""
    able = {
        other: each.recall or 0
        for other, each in thresholds.items()
        if each.reachable and (each.precision or 0) >= (it.asked or 0)
    }
    cure = "Ask for less, or give more known matches"
    if able:
        cure = f"Use {max(able, key=able.__getitem__)}, which reached it, by naming it alone in --measure or in best()"
    return f"The data does not support a precision of {it.asked:g} with {name}: {reason}. {cure}."


def threshold_sentences(name: str, it: Threshold, is_subject: bool) -> list[str]:
    interval = f" ({it.precision_low:.3f} to {it.precision_high:.3f})" if it.asked else ""
    said = [
        f"With {name}, two records match if their distance is at most {it.threshold:.3g}. "
        f"Precision is {it.precision:.3f}{interval}, and recall {it.recall:.3f}."
    ]
    if it.asked and (it.precision or 0) < it.asked and not shortfall(it):
        said[0] += f" That is under the {it.asked:g} that you asked for, by no more than chance."
    elif shortfall(it):
        said[0] += f" The data does not support the {it.asked:g} that you asked for."
    if is_subject and (it.entity_precision, it.entity_recall) != (it.precision, it.recall):
        said.append(
            f"Once the matches that {name} finds are joined into entities, precision is {it.entity_precision:.3f}, "
            f"and recall {it.entity_recall:.3f}."
        )
    return said
