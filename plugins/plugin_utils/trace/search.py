"""Searches that both graphs use. None recurses, so a graph may be of any depth."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Generic, TypeVar

V = TypeVar("V", bound=Hashable)


def cyclic_components(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> dict[V, int]:
    """For each vertex that is on a cycle, a number that it shares with those on a cycle with it (Tarjan)."""
    order: dict[V, int] = {}
    lowest: dict[V, int] = {}  # only for vertices that are still on the stack
    stack: list[V] = []
    components: dict[V, int] = {}
    for start in starts:
        if start in order:
            continue
        order[start] = lowest[start] = len(order)
        stack.append(start)
        path = [(start, iter(successors(start)))]
        while path:
            vertex, rest = path[-1]
            for successor in rest:
                if successor not in order:
                    order[successor] = lowest[successor] = len(order)
                    stack.append(successor)
                    path.append((successor, iter(successors(successor))))
                    break
                if successor in lowest:
                    lowest[vertex] = min(lowest[vertex], order[successor])
            else:
                path.pop()
                if path:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
                if lowest[vertex] == order[vertex]:
                    members = []
                    while vertex in lowest:
                        members.append(stack.pop())
                        del lowest[members[-1]]
                    if len(members) > 1 or vertex in successors(vertex):
                        components.update(dict.fromkeys(members, order[vertex]))
    return components


def shortest_path(
    start: V,
    goal: V,
    successors: Callable[[V], Collection[V]],
    predecessors: Callable[[V], Collection[V]] | None = None,
) -> list[V]:
    """From start to goal, both included; empty if there is none.

    With `predecessors` it searches from both ends, so a vertex with an edge to every node costs no more than another.
    """
    ahead, behind = _Search(start, successors), _Search(goal, predecessors or successors)
    met = [start] if start == goal else []
    while not met and ahead.frontier and behind.frontier:
        near, far = (behind, ahead) if predecessors and behind.cost() < ahead.cost() else (ahead, behind)
        near.advance()
        met = [vertex for vertex in near.frontier if vertex in far.came_from]
    return ahead.way_back(met[0])[::-1] + behind.way_back(met[0])[1:] if met else []


class _Search(Generic[V]):
    """Breadth first, a level at a time."""

    def __init__(self, origin: V, neighbours: Callable[[V], Collection[V]]) -> None:
        self.frontier, self.came_from = [origin], {origin: origin}
        self._neighbours = neighbours

    def cost(self) -> int:
        return sum(len(self._neighbours(vertex)) for vertex in self.frontier)

    def advance(self) -> None:
        level, self.frontier = self.frontier, []
        for vertex in level:
            for neighbour in self._neighbours(vertex):
                if neighbour not in self.came_from:
                    self.came_from[neighbour] = vertex
                    self.frontier.append(neighbour)

    def way_back(self, vertex: V) -> list[V]:
        path = [vertex]
        while self.came_from[path[-1]] != path[-1]:
            path.append(self.came_from[path[-1]])
        return path


def reversed_edges(vertices: Iterable[V], successors: Callable[[V], Iterable[V]]) -> dict[V, list[V]]:
    """The predecessors of each of the vertices, among them."""
    predecessors: dict[V, list[V]] = {vertex: [] for vertex in vertices}
    for vertex in predecessors:
        for successor in successors(vertex):
            if successor in predecessors:
                predecessors[successor].append(vertex)
    return predecessors


def reachable(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> list[V]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        for successor in successors(vertex):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found
