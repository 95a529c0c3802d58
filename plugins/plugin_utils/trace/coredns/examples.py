"""Names that stand for all the ways in which a Corefile treats names."""

from collections.abc import Iterator

from ....module_utils.formats.corefile.routing import Block, Router
from ...model.names import ROOT, any_name_in, is_name
from . import words
from .registry import plugin_named, plugins_of


def example_zones(router: Router) -> list[str]:
    """Every zone at which its behaviour changes."""
    found = dict.fromkeys(zone for block in router.blocks for zone in _zones(block))
    return [zone for zone in found if zone == ROOT or is_name(any_name_in(zone))]


def example_names(router: Router) -> list[str]:
    """A name in each of those zones, and one for each rule, pattern and list of hosts."""
    singled_out = (name for block in router.blocks for name in _names(block) if is_name(name))
    return list(dict.fromkeys([*map(any_name_in, example_zones(router)), *singled_out]))


def _zones(block: Block) -> Iterator[str]:
    yield from block.zones
    for forward in block.forwards:
        yield from forward.zones + forward.excepted
    for directive in block.server.directives:
        yield from plugin_named(directive.name).zones(directive, block) + words.fallthrough(directive)


def _names(block: Block) -> Iterator[str]:
    for plugin in plugins_of(block):
        yield from plugin.example_names(block)
