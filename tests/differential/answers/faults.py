"""Ways to break the model on purpose, to show that the comparison notices."""

from unittest import mock

from plugins.plugin_utils.trace.coredns import start, versions, words
from plugins.plugin_utils.trace.coredns.plugins import acl, forward, kubernetes, template, view


def _hosts_always_falls_through():
    real = words.fallthrough
    return mock.patch.object(words, "fallthrough", lambda one: (".",) if one.name == "hosts" else real(one))


def _next_is_ignored():
    real = forward.attempt
    return mock.patch.object(forward, "attempt", lambda one, followed, build: real(one, False, build))


def _acl_runs_first_in_every_release():
    return mock.patch.object(acl, "AFTER_REWRITE", versions.Releases((99,)))


FAULTS = {
    "hosts-always-falls-through": _hosts_always_falls_through,
    "next-is-ignored": _next_is_ignored,
    "acl-runs-first-in-every-release": _acl_runs_first_in_every_release,
    "acl-ignores-the-asker": lambda: mock.patch.object(acl, "split", lambda clients, _: (clients, ())),
    "views-take-everyone": lambda: mock.patch.object(view, "admitted", lambda _, asked, port: (asked.client, ())),
    "templates-take-every-type": lambda: mock.patch.object(template, "takes_type", lambda *_: True),
    "every-namespace-exists": lambda: mock.patch.object(kubernetes.Kubernetes, "hidden", lambda *_: None),
    "plugins-may-be-doubled": lambda: mock.patch.object(start, "_takes_one", lambda *_: False),
}
