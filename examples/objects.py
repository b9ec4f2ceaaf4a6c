"""Records of your own type: graphs, each a dict of every node's neighbours. Some have hubs, and the rest do not.

python examples/objects.py
"""

import random

import simlab

rng = random.Random(0)


def tree(size, with_hubs):
    graph = {0: [1], 1: [0]}
    for node in range(2, size):
        weights = [len(others) ** 2 if with_hubs else 1 for others in graph.values()]
        parent = rng.choices(list(graph), weights)[0]
        graph[node] = [parent]
        graph[parent].append(node)
    return graph


def by_size(a, b):
    return abs(len(a) - len(b))


def by_largest_degree(a, b):
    return abs(max(map(len, a.values())) - max(map(len, b.values())))


labels = ["hubs", "plain"] * 30
graphs = [tree(rng.randint(20, 40), label == "hubs") for label in labels]
results = simlab.run_study(graphs, labels, measures=[by_size, by_largest_degree])
print(results.summary())
