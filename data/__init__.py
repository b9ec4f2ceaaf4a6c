"""Reading datasets, drawing samples from them and turning columns into numbers."""

DATASETS = {
    "mnist": "simlab.data.builtin:mnist",
    "mnist-full": "simlab.data.builtin:mnist_full",
    "adult": "simlab.data.builtin:adult",
    "penguins": "simlab.data.builtin:penguins",
}
