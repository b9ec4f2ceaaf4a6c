"""Draw the latest study's figures, and write its tables and its HTML report.

Edit the constants or pass flags.
"""

from simlab import cli

RESULTS = None  # the latest results file, or a path
FIGURES = None  # all that suit the study, and the report; or just some, as in ["embeddings", "nearest"]
COLUMNS = None  # two numeric columns to draw the clusters on, in place of an embedding
RECORD = None  # the record whose nearest are shown: its id, or its number counted from 0


def main() -> None:
    with cli.as_script():
        request = cli.read_request(globals())
        cli.analyse(request)


if __name__ == "__main__":
    main()
