"""Read and edit a Corefile without losing a byte. The rest of the collection imports from here."""

from __future__ import annotations

from .corefile_edits import (
    add_child,
    add_directive,
    append_server,
    comment_above,
    remove_directive,
    set_args,
    set_comment_above,
    set_keys,
    source_of,
)
from .corefile_lexer import CorefileError
from .corefile_parser import Corefile, Directive, Server, parse
from .corefile_secrets import masked_diff
from .corefile_words import Key, Target, parse_key, parse_target, zones_of

__all__ = [
    "Corefile",
    "CorefileError",
    "Directive",
    "Key",
    "Server",
    "Target",
    "add_child",
    "add_directive",
    "append_server",
    "comment_above",
    "masked_diff",
    "parse",
    "parse_key",
    "parse_target",
    "remove_directive",
    "set_args",
    "set_comment_above",
    "set_keys",
    "source_of",
    "zones_of",
]
