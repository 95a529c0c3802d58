"""Make a cluster smaller for as long as it keeps a property."""

from tests.differential.cluster import is_complete

MAX_TRIES = 150


def shrink(cluster, keeps_property):
    """Drop one list item or key at a time, the largest parts first, until none can go or the tries are used up."""
    tries, progress = 0, True
    while progress:
        progress, position = False, 0
        while tries < MAX_TRIES and position < len(candidates := list(filter(is_complete, _smaller(cluster)))):
            tries += 1
            if keeps_property(candidates[position]):
                cluster, progress = candidates[position], True
            else:
                position += 1
    return cluster


def _smaller(value):
    if isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in reversed(range(len(value))))
        for index, item in enumerate(value):
            yield from ([*value[:index], smaller, *value[index + 1 :]] for smaller in _smaller(item))
    elif isinstance(value, dict):
        yield from ({name: item for name, item in value.items() if name != key} for key in value)
        for key, item in value.items():
            yield from ({**value, key: smaller} for smaller in _smaller(item))
