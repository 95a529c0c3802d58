"""One small program for each resolver library, built on first use."""

import os
from functools import cache
from pathlib import Path

from tests.lab.tools import PROGRAMS, cached, call, tool

HERE = Path(__file__).parent


def _glibc(folder):
    call(tool("gcc"), "-o", folder / "look-up", HERE / "look_up.c", env=_compiler_environment())


def _musl(folder):
    """The package's wrapper names paths under /usr, where it is not installed."""
    root = tool("musl-gcc").parents[1]
    (headers,), (libraries,) = (list(root.glob(f"usr/{part}/*-linux-musl")) for part in ("include", "lib"))
    parts = (libraries / "crt1.o", libraries / "crti.o", HERE / "look_up.c", libraries / "libc.a", libraries / "crtn.o")
    flags = ("-static", "-nostdlib", "-nostdinc", "-isystem", headers)
    call(tool("gcc"), *flags, "-o", folder / "look-up", *parts, "-lgcc", env=_compiler_environment())


def _compiler_environment():
    return {"PATH": f"{tool('gcc').parent}:{os.defpath}"}


def _go(folder):
    settings = {"CGO_ENABLED": "0", "GOCACHE": str(folder / "cache"), "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    unoptimised = "-gcflags=all=-N -l"  # it builds faster
    call(tool("go"), "build", unoptimised, "-o", folder / "look-up", HERE / "look_up.go", env=os.environ | settings)
    call("rm", "-r", folder / "cache")


@cache
def program(library):
    build, source = {"glibc": (_glibc, "look_up.c"), "musl": (_musl, "look_up.c"), "Go": (_go, "look_up.go")}[library]

    def in_new_folder(folder):
        folder.mkdir()
        build(folder)

    return cached(PROGRAMS, f"look-up-{library}", (HERE / source).read_text(), in_new_folder) / "look-up"
