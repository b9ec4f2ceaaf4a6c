from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.data.answers.known import Known
from simlab.data.pairs import pair_numbers, pair_rows
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.links import clustered, links_within, one_each


def groups(n, pairs, distances=None):
    first, second = np.array(pairs, int).reshape(-1, 2).T
    found = clustered(n, first, second, np.zeros(len(pairs)) if distances is None else np.array(distances))
    return sorted(np.flatnonzero(found == each).tolist() for each in set(found))


@given(st.integers(2, 12), st.integers(3, 12), st.sampled_from([-1, 0, 1]))
def test_one_false_pair_does_not_chain_two_entities_however_near_it_is(a, b, distance):
    pairs = [(0, a), *combinations(range(a), 2), *combinations(range(a, a + b), 2)]
    assert groups(a + b, pairs, [distance] + [0] * (len(pairs) - 1)) == [list(range(a)), list(range(a, a + b))]


@pytest.mark.parametrize(("matches", "joins"), [(1, False), (2, False), (3, True)])
def test_a_record_joins_five_that_all_match_if_it_matches_most_of_them(matches, joins):
    assert len(groups(6, [*combinations(range(5), 2), *product(range(matches), [5])])) == 2 - joins


def test_a_record_that_matches_all_of_two_entities_joins_one():
    pairs = [*combinations(range(5), 2), *combinations(range(5, 10), 2), *product(range(10), [10])]
    assert sorted(map(len, groups(11, pairs))) == [5, 6]


def test_between_two_tables_a_false_pair_does_not_chain_either():
    pairs = [*product([0, 1], [4, 5]), *product([2, 3], [6, 7]), (1, 6)]
    assert groups(8, pairs, [0.1] * 8 + [0.2]) == [[0, 1, 4, 5], [2, 3, 6, 7]]


def test_copies_that_all_list_the_same_few_are_one_entity():
    assert groups(300, sorted({(min(i, j), max(i, j)) for i in range(300) for j in range(5) if i != j})) == [
        [*range(300)]
    ]


@given(st.sets(st.tuples(st.integers(0, 14), st.integers(0, 14)).filter(lambda it: it[0] < it[1]), min_size=1))
def test_an_entity_is_connected_by_its_own_pairs(pairs):
    found = groups(15, list(pairs))
    inside = np.array([pair for pair in pairs if any(set(pair) <= set(each) for each in found)])
    assert connected_components(coo_array((np.ones(len(inside)), inside.T), (15, 15)), False)[0] == len(found)


@pytest.mark.parametrize("within", [True, False])
def test_one_each_takes_the_nearest_free_pair_each_time(rng, within):
    matrix = rng.random((9, 9))
    matrix = matrix + matrix.T + np.diag([np.inf] * 9) if within else matrix
    found = one_each(Neighbours.ordered(matrix, np.tile(np.arange(9), (9, 1))), within)
    left, expected = matrix.copy(), set()
    while np.isfinite(left.min()):
        i, j = divmod(left.argmin(), 9)
        for a, b in [(i, j), (j, i)] if within else [(i, j)]:
            expected.add((a, b))
            left[a], left[:, b] = np.inf, np.inf
    taken = np.isfinite(found.distances)
    assert set(zip(np.nonzero(taken)[0], found.indices[taken], strict=True)) == expected


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_known_pairs_are_obeyed_whatever_the_distances(seed, within, one_to_one):
    rng, n = np.random.default_rng(seed), 12
    found = Neighbours.ordered(rng.random((n, n)), np.tile(np.arange(n), (n, 1)))
    found, offset = (found.without_themselves(), 0) if within else (found, n)
    truly, rows = rng.integers(5, size=offset + n), rng.integers(n, size=(15, 2)) + np.array([0, offset])
    pairs = np.unique(pair_numbers(*rows[rows[:, 0] != rows[:, 1]].T))
    known = Known(pairs, np.equal(*truly[pair_rows(pairs).T]))
    links = links_within(found, rng.random(), n, within, one_to_one, known)
    assert np.equal(*links.entities[pair_rows(pairs).T]).tolist() == known.same.tolist()
    assert np.isin(pairs, pair_numbers(links.first, offset + links.second)).tolist() == known.same.tolist()


def test_a_no_prevails_over_a_chain_of_yeses():
    known = Known(pair_numbers(np.array([0, 1, 0]), np.array([1, 2, 2])), np.array([True, True, False]))
    entities = links_within(Neighbours.unknown(3, 1), 1, 3, True, known=known).entities
    assert (entities[0] != entities[2], len(set(entities))) == (True, 2)
