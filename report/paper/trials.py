"""The paper on how often the records were looked at: the versions that were tried, and any seal."""

from collections.abc import Iterator

from simlab.experiment.results.procedure import Procedure
from simlab.lib import count
from simlab.report.paper.scope import Scope


def section(scope: Scope) -> Iterator[str]:
    for fact in _sealed, _tried, _scored:
        yield from (where + said for said, where in scope.by_dataset(fact))


def _sealed(procedure: Procedure) -> str:
    if not (seal := procedure.seal):
        return ""
    said = rf"we sealed about {100 * seal.share:g}\% of the records that could be scored, which took no part in"
    return f"{said} developing the measures." if seal.final else f"{said} this study."


def _tried(procedure: Procedure) -> str:
    if not procedure.versions:
        return ""
    said = f"we tried {procedure.versions} versions of our measures on"
    if procedure.seal and procedure.seal.final:
        return f"{said} the open records."
    return f"{said} the records that are scored here, which flatters the best, and the tests do not allow for it."


def _scored(procedure: Procedure) -> str:
    if not (procedure.seal and (times := procedure.seal.final)):
        return ""
    said = "the sealed records were scored once"
    if times > 1:
        said = (
            f"the sealed records were scored {times} times, of which this is the last, and that may flatter the scores"
        )
    if procedure.before_the_seal:
        said += f"; before they were sealed, they had helped to score {count(procedure.before_the_seal, 'version')}"
    return f"{said}."
