from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils.trace.search import reversed_edges, shortest_path

VERTEX = st.integers(0, 7)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(VERTEX, max_size=3), min_size=8, max_size=8), VERTEX, VERTEX)
def test_either_search_finds_a_shortest_path(edges, start, goal):
    levels = [{start}]
    for _ in edges:
        levels.append({successor for vertex in levels[-1] for successor in edges[vertex]})
    length = next((number + 1 for number, level in enumerate(levels) if goal in level), 0)
    for predecessors in (None, reversed_edges(range(8), edges.__getitem__).get):
        path = shortest_path(start, goal, edges.__getitem__, predecessors)
        assert len(path) == length
        assert not path or (path[0], path[-1]) == (start, goal)
        assert all(other in edges[one] for one, other in pairwise(path))


def test_a_service_in_front_of_every_node_is_not_expanded():
    edges = {"service": [f"pod{n}" for n in range(1000)]}
    for n in range(1000):
        edges |= {f"pod{n}": [f"cache{n}"], f"cache{n}": ["service"]}
    backward, asked = reversed_edges(edges, edges.get), set()

    def successors(vertex):
        asked.add(vertex)
        return edges[vertex]

    assert shortest_path("cache1", "cache999", successors, backward.get) == ["cache1", "service", "pod999", "cache999"]
    assert asked <= {"cache1", "service"}
