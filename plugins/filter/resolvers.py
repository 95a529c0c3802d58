"""Filters for users' own templates. Each has its documentation in a YAML file beside this one."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleFilterError
from jinja2 import Undefined, pass_context

from ..plugin_utils import filters

_FILTERS = filters.corefile_forwards, filters.parse_resolv_conf, filters.set_corefile_forward, filters.usable_upstreams


def _plain(value: Any) -> Any:
    """Copy a value out of Ansible's lazy containers and tagged strings. An undefined one raises its own error."""
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, Iterator)):
        return [_plain(item) for item in value]
    return value


def _as_filter(function: Callable[..., Any]) -> Callable[..., Any]:
    @pass_context
    @functools.wraps(function)
    def run(context: Any, *args: Any, **kwargs: Any) -> Any:
        # Before 2.19, Ansible evaluates a "{{" in a stored result unless the whole expression is marked, as lookups do.
        context.unsafe = True
        plain_args, plain_kwargs = _plain(args), _plain(kwargs)
        try:
            return function(*plain_args, **plain_kwargs)
        except (ValueError, TypeError) as error:
            raise AnsibleFilterError(f"{function.__name__}: {error}") from None

    return run


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: _as_filter(function) for function in _FILTERS}
