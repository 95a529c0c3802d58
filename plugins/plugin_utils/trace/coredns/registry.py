"""Every plugin of CoreDNS, in the order in which they see a query.

The source is the history of `plugin.cfg` and each plugin's `setup.go` in coredns/coredns, from 1.2.0, and of the
plugins that kubernetes/dns links into the node cache.
"""

from functools import lru_cache

from ....module_utils.formats.corefile.routing import Block
from .arguments import LISTEN, NOTHING, SOME, Form
from .plugin import Plugin
from .plugins import (
    acl,
    back_ends,
    cache,
    custom,
    file,
    forward,
    hosts,
    k8s_external,
    kubernetes,
    local,
    rewrite,
    small,
    template,
    view,
)
from .versions import Build, releases, table

_RELOAD = Form("(<TIME>( <TIME>)?)?", "coredns-start.takes-durations")
_BUFSIZE = Form(r"(51[2-9]|5[2-9]\d|[6-9]\d\d|[1-3]\d{3}|40[0-8]\d|409[0-6])?", "coredns-start.takes-bufsize")
_LAMEDUCK = Form("-?<TIME>", "coredns-start.takes-duration")
_STDOUT = Form("(stdout)?", "coredns-start.takes-nothing")
_LOG_CLASS = Form("((success|denial|error|all) ?)+", "coredns-start.takes-log-class")
_BALANCE = Form("(round_robin|weighted .+)?", "coredns-start.takes-balance")

PLUGINS = (
    Plugin("root", sets_up=True),
    Plugin("metadata", node_cache=">=1.15.8"),
    Plugin("geoip", ">=1.8.5"),
    Plugin("cancel", ">=1.5.0"),
    Plugin("proxyproto", ">=1.14.3", sets_up=True),
    Plugin("tls", sets_up=True),
    Plugin("quic", ">=1.12.2", sets_up=True),
    Plugin("grpc_server", ">=1.14.0", sets_up=True),
    Plugin("https", ">=1.14.0", sets_up=True),
    Plugin("https3", ">=1.14.0", sets_up=True),
    Plugin("timeouts", ">=1.10.1", node_cache=">=1.26.8", sets_up=True),
    Plugin("multisocket", ">=1.12.0", sets_up=True),
    Plugin("reload", node_cache="", forms={"": _RELOAD}, sets_up=True),
    Plugin("nsid", once=""),
    Plugin("bufsize", ">=1.6.6", node_cache=">=1.22.7", forms={"": _BUFSIZE}),
    Plugin("bind", node_cache="", options="except>=1.8.4", forms={"": SOME}, sets_up=True),
    Plugin("debug", node_cache="", forms={"": NOTHING}, sets_up=True),
    Plugin("trace", node_cache=">=1.17.0"),
    Plugin("ready", ">=1.5.0", options="monitor>=1.12.2", forms={"": LISTEN}, once="", sets_up=True),
    Plugin("health", node_cache="", options="lameduck", forms={"": LISTEN, "lameduck": _LAMEDUCK}, sets_up=True),
    Plugin("pprof", node_cache=">=1.15.8", once="", sets_up=True),
    Plugin("shed", ">=1.14.7", once=""),
    Plugin("prometheus", node_cache="", forms={"": LISTEN}, once=""),
    Plugin("errors", node_cache="", options="consolidate>=1.2.6 stacktrace>=1.9.3", forms={"": _STDOUT}, once=""),
    Plugin("log", node_cache="", options="class", forms={"class": _LOG_CLASS}),
    Plugin("dnstap", node_cache=">=1.15.8"),
    local.PLUGIN,
    small.DNS64,
    small.ANY,
    Plugin("chaos"),
    Plugin("loadbalance", node_cache=">=1.15.10", forms={"": _BALANCE}),
    small.TSIG,
    cache.PLUGIN,
    rewrite.PLUGIN,
    acl.PLUGIN,
    Plugin("header", ">=1.8.5"),
    Plugin("dnssec", once=""),
    small.AUTOPATH,
    Plugin("minimal", ">=1.8.4"),
    template.PLUGIN,
    Plugin("transfer", ">=1.6.5"),
    hosts.PLUGIN,
    back_ends.ROUTE53,
    back_ends.AZURE,
    back_ends.CLOUDDNS,
    Plugin("federation", "<1.7.0"),
    k8s_external.PLUGIN,
    kubernetes.PLUGIN,
    file.PLUGIN,
    back_ends.AUTO,
    back_ends.SECONDARY,
    back_ends.ETCD,
    Plugin("loop", ">=1.2.1", node_cache="", forms={"": NOTHING}, once=""),
    forward.FANOUT,
    forward.PLUGIN,
    forward.PROXY,
    forward.GRPC,
    back_ends.ERRATIC,
    small.WHOAMI,
    Plugin("on", sets_up=True),
    Plugin("sign", ">=1.6.3", sets_up=True),
    view.PLUGIN,
    back_ends.NOMAD,
)
RELEASES = {plugin.name: releases(plugin.releases) for plugin in PLUGINS if plugin.releases is not None}
NODE_CACHE_RELEASES = {plugin.name: releases(plugin.node_cache) for plugin in PLUGINS if plugin.node_cache is not None}
OPTIONS = {plugin.name: table(plugin.options) for plugin in PLUGINS if plugin.options}
_BY_NAME = {plugin.name: plugin for plugin in PLUGINS}


def plugin_named(name: str) -> Plugin:
    return _BY_NAME.get(name, custom.PLUGIN)


def plugins_of(block: Block) -> list[Plugin]:
    """In the order in which they are written."""
    return list(dict.fromkeys(plugin_named(directive.name) for directive in block.server.directives))


def in_order(build: Build) -> list[Plugin]:
    plugins = list(PLUGINS)
    if not build.does(acl.AFTER_REWRITE):
        plugins.remove(acl.PLUGIN)
        plugins.insert(plugins.index(small.ANY), acl.PLUGIN)
    return plugins


@lru_cache(maxsize=4096)
def has(build: Build, plugin: str, option: str = "") -> bool:
    """False only if the build is known to lack it. Options that the table doesn't list for a plugin count as had."""
    if build.stock and build.node_cache:
        linked = NODE_CACHE_RELEASES.get(plugin)
        if not linked or (build.release and build.release not in linked):
            return False
    elif build.stock and not (plugin in RELEASES and build.may(RELEASES[plugin])):
        return False
    if not option or plugin not in OPTIONS:
        return True
    return option in OPTIONS[plugin] and build.may(OPTIONS[plugin][option])
