"""Run a study, and write its metrics to out/eval_<timestamp>.json.

Edit the constants or pass flags. Every flag in `python run.py --help-all` can also be a constant here.
"""

from simlab import cli

PRESET = None  # "original", "lecture" or "full"
DATASETS = ["mnist", "adult"]  # or "penguins", "patients.csv", "images.npz"
LABEL = None  # the column that holds your table's classes
MEASURES = None  # those that suit each dataset, or ["cosine", "mine.py:distance", my_function]
RIVALS = None  # the standard ones, or a list, or "none"
SCORE = None  # accuracy, or "balanced-accuracy", "auc", "brier", "map", "ari", "mae"
TUNE = False  # True chooses k and each measure's parameters on the training records
BASELINE = None  # euclidean for images and gower for tables, or any measure's name
# With None, mnist, adult and penguins get the whole grid, and your own data the one cell that gives the answer.
TRANSFORMS = None  # or "all", which is ["none", "pcoa", "isomap", "diffusion"]
ALGORITHMS = None  # or "all", which is ["knn", "kmedoids", "binary-partition"]; or "hdbscan", "mine.py:model"
N_TRAIN = None  # MNIST 1,500 and ADULT 3,256, or a number, or "all"
N_TEST = None  # MNIST 250 and ADULT 1,628
REPEATS = 5
REPORT = False  # True goes on to make the figures and out/report.html
APPLY = None  # "new.csv" puts the best measure to work on that file, and True on the dataset
LOG_LEVEL = "info"  # "debug" also prints a sample image


def main() -> None:
    with cli.as_script():
        study = cli.read_study(globals())
        cli.run(study)


if __name__ == "__main__":
    main()
