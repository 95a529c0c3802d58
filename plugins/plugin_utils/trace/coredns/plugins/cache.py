"""The cache plugin. It changes no path, so only its arguments are checked."""

from .. import arguments
from ..arguments import Form
from ..plugin import Plugin

_SIZES = Form(r"-?<COUNT>( \+?0*[1-9]\d*( <COUNT><MORE>)?)?", "coredns-start.takes-sizes")

PLUGIN = Plugin(
    "cache",
    node_cache="",
    options="success denial prefetch serve_stale>=1.6.6 disable>=1.9.4 servfail>=1.9.4 keepttl>=1.10.1 "
    "serve_stale_policy>=1.14.7",
    forms={
        "": Form(r"(?!(0+|-\d+)( |$)).*", "coredns-start.takes-seconds"),
        "success": _SIZES,
        "denial": _SIZES,
        "prefetch": Form(r"<COUNT>( -?<TIME>( ([1-8]\d|90)%)?)?", "coredns-start.takes-prefetch"),
        "serve_stale": Form("(<TIME><MORE>)?", "coredns-start.takes-duration"),
        "servfail": arguments.TIME,
        "disable": Form("(success|denial)<MORE>", "coredns-start.takes-disable"),
        "keepttl": arguments.NOTHING,
    },
    once="",
)
