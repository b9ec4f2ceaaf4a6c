"""What the page needs to draw embeddings that can be explored: the points, and their records."""

import json
from itertools import islice

import numpy as np

from simlab.experiment.figures.material import Material
from simlab.report.files import data_url
from simlab.report.names import short
from simlab.report.records.display import Display, display
from simlab.report.style import MARKERS, look

MOST_FIELDS = 24
SYMBOLS = dict(zip(MARKERS, "●▲■◆▼✚✖◀▶★", strict=True))


def card(shown: Display, row: int) -> dict[str, object]:
    """A record as the page shows it."""
    fields, picture = shown.fields(row), shown.thumbnail(row)
    return {
        "name": shown.name(row),
        "truth": shown.truth(row),
        "code": int(shown.data.strata.codes[row]),
        "fields": [(short(name, 40), short(value, 300)) for name, value in islice(fields.items(), MOST_FIELDS)],
        "more": max(0, len(fields) - MOST_FIELDS),
        "picture": picture and data_url(picture),
    }


def scene(material: Material, room: int) -> dict[str, object] | None:
    """Every embedding under every measure, of as many of the plotted records as fit in so many characters."""
    views = {each.title: each.pictures for each in material.embeddings if each.pictures}
    if not views:
        return None
    shown, plotted, cards = display(material.data), material.sample.plotted, {}
    # Where few records are held out, the training ones are placed too, and fill out the map.
    held_out, training = len(plotted), any(it.training for found in views.values() for it in found.values())
    plotted = np.r_[plotted, material.sample.train] if training else plotted
    for place in np.random.default_rng(0).permutation(len(plotted)).tolist():
        cards[place] = card(shown, plotted[place])
        if (room := room - len(json.dumps(cards[place])) - 14 * sum(map(len, views.values()))) < 0:
            break
    places = sorted(cards, key=lambda place: plotted[place])

    def coordinates(points: list[list[float]]) -> list[list[int] | None]:
        """In ten-thousandths of the longer side. Some embeddings hold only the first of the plotted records."""
        whole = (1e4 * (points - np.min(points, axis=0)) / (np.ptp(points, axis=0).max() or 1)).round().astype(int)
        return [whole[place].tolist() if place < len(whole) else None for place in places]

    looks = map(look, range(len(material.data.strata.names)))
    return {
        "plotted": len(plotted),
        "training": len(plotted) - held_out,
        "records": [cards[place] for place in places],
        "classes": [
            {"name": short(name, 40), "colour": colour, "symbol": SYMBOLS[marker], "marker": marker}
            for name, (colour, marker) in zip(material.data.strata.names, looks, strict=True)
        ],
        "views": [
            {
                "title": title,
                "panels": [
                    {"measure": name, "points": coordinates(it.points + it.training)} for name, it in found.items()
                ],
            }
            for title, found in views.items()
        ],
    }
