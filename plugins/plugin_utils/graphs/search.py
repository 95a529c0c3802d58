"""Searches that both graphs use. None recurses, so a graph may be of any depth."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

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


def shortest_path(start: V, goal: V, successors: Callable[[V], Collection[V]]) -> list[V]:
    """From start to goal, both included; empty if there is none. A vertex with many successors is expanded last."""
    came_from: dict[V, V] = {}
    queue = deque([start])
    last = start
    while last != goal:
        if not queue:
            return []
        near = next((vertex for vertex in queue if goal in successors(vertex)), None)
        if near is not None:
            came_from[goal], last = near, goal
            break
        for _ in range(len(queue)):
            vertex = queue.popleft()
            for successor in successors(vertex):
                if successor not in came_from and successor != start:
                    came_from[successor] = vertex
                    queue.append(successor)
    path = [goal]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def reachable(starts: Iterable[V], successors: Callable[[V], Iterable[V]]) -> list[V]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        for successor in successors(vertex):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    return found
