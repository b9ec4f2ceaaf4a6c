"""The command that repeats a study."""

import shlex
from dataclasses import replace

from simlab.experiment.planning.study import ASKING, RUNNING, SETTINGS, Study, flag, make_study


def command(study: Study) -> str:
    """The command that runs this study with unedited constants. It reads any answers, and asks nothing."""
    base, words = make_study({"preset": study.preset}), ["python", "run.py"]
    base = replace(
        make_study({"preset": study.preset, "datasets": study.datasets, "score": study.score}),
        datasets=base.datasets,
        score=None,
    )
    for name, setting in SETTINGS.items():
        value = getattr(study, name)
        is_default = value == getattr(Study if name == "preset" else base, name)
        if name == "repeats" and name in study.given and name not in base.given:
            is_default = False  # Left unsaid, it may be raised.
        if is_default or (setting.group in (RUNNING, ASKING) and name not in ("memory", "published")):
            continue
        if isinstance(value, bool):
            words.append(flag(name) if value else flag(name).replace("--", "--no-", 1))
        elif name == "k":
            words += [flag(name), ",".join(map(str, study.ks))]
        else:
            words += [flag(name), *map(str, value if isinstance(value, tuple) else [value])]
    return shlex.join(words)
