"""What --list prints."""

import inspect

from simlab.lib import console
from simlab.similarities.lookup import catalogue


def print_catalogue() -> None:
    measures = catalogue()
    width = max(map(len, measures))
    for name, measure in measures.items():
        formula = (inspect.getdoc(measure) or "").partition("\n")[0]
        kinds = ", ".join(kind for kind in measure.kinds if kind != "vectors")
        notes = [kinds, "uses labels"] if measure.uses_labels else [kinds]
        if measure.orders_like:
            notes.append(f"ranks as {measure.orders_like}")
        console.print(f"{name:{width}}  {formula} [{'; '.join(notes)}]", soft_wrap=True)
