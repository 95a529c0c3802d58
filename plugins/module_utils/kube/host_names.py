"""The host names in a container's environment and arguments. Those also hold passwords, so in doubt a word is none."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, Mapping

ARGUMENT = "args"  # stands for the setting's name where an argument belongs to no flag
_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
_HOST = re.compile(rf"((?:{_LABEL}\.)*[a-z][a-z0-9-]*\.?)(:[0-9]+)?")
_SERVICE = re.compile(rf"(?<![^\s/@=,;(\"'])((?:{_LABEL}\.){{2,3}}svc(?:\.{_LABEL})*\.?)(?![^\s/:,;)?\"'])")
_URL = re.compile(r"(?<![\w+.-])([a-z][a-z0-9+.-]*)://([^\s/?#]*)(\S*)")
_FLAG = re.compile(r"(--?[A-Za-z][\w.-]*)(?:=(.*))?")
_TAKES_HOST = re.compile(r"(host(name)?|server|endpoint|addr(ess)?|url|uri|broker|upstream)(e?s)?$", re.IGNORECASE)
_IS_SECRET = re.compile(r"secret|passw|pwd|token|credential|key(?!stone|cloak)|private", re.IGNORECASE)
_NOT_DIALED = re.compile(
    r"no_?proxy|allow|trusted|audience|issuer|origin|cors|listen|bind|advertise|public|external|redirect|virtual"
    r"|(^|[-_])sans?$|dns[-_]?names|cert|^hostname$",
    re.IGNORECASE,
)
_NO_HOST_SCHEMES = ("file", "unix", "s3", "s3a", "gs", "sqlite", "spiffe", "vault", "classpath", "secret", "env")


def in_container(env: Mapping[str, str], arguments: Iterable[str]) -> list[tuple[str, str]]:
    """Each variable or flag that names a host, with that host."""
    settings = [*env.items(), *_flags(arguments)]
    found = ((name, host) for name, value in settings for host in _hosts(name, value, env))
    return list(dict.fromkeys(pair for pair in found if pair[1].rstrip(".").rpartition(".")[2] != "localhost"))


def _flags(arguments: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A shell's script is taken word by word."""
    waiting = ARGUMENT
    for word in (word.strip("\"';") for argument in arguments for word in argument.split()):
        flag = _FLAG.fullmatch(word)
        if flag and flag[2] is None:
            waiting = flag[1] if flag[1].startswith("--") else ARGUMENT  # as in -pPASSWORD
        else:
            yield (flag[1], flag[2]) if flag else (waiting, word)
            waiting = ARGUMENT


def _hosts(name: str, value: str, env: Mapping[str, str]) -> Iterator[str]:
    takes_host = _TAKES_HOST.search(name)
    if not (takes_host or "://" in value or ".svc" in value or "$(" in value) or _NOT_DIALED.search(name):
        return
    if _IS_SECRET.search(name) and not takes_host:
        return
    value = re.sub(r"\$\((\w+)\)", lambda use: use[0] if _IS_SECRET.search(use[1]) else env.get(use[1], use[0]), value)
    yield from _SERVICE.findall(value.rpartition("@")[2])
    for url in _URL.finditer(value):
        # A later @ may end a password that holds a slash or a space, or stand in a secret parameter.
        if url[1] not in _NO_HOST_SCHEMES and "@" not in value[url.end(2) :]:
            hosts = map(_HOST.fullmatch, url[2].rpartition("@")[2].split(","))
            yield from (host[1] for host in hosts if host)
    listed = [_HOST.fullmatch(part.strip()) for part in value.split(",")] if takes_host else []
    for host in filter(None, listed) if all(listed) and not _IS_SECRET.search(name) else ():
        is_hosts_own = name.lower().endswith(("host", "hostname")) and host[1] not in ("true", "false", "none", "auto")
        if "." in host[1] or host[2] or is_hosts_own:  # a bare word is more often a mode than a host
            yield host[1]
