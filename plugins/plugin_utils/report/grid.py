"""The page's grid of nodes against hops, from the part `measured` of report.json."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.measurements import HOPS
from ..model.messages import message
from .measured import STATES, Json
from .sentences import render

_MOST_COLUMNS = 5  # for one kind of hop. With more servers than that, one column has the worst of them
_TONES = {"failed": "error", "behind": "warning", "predicted": "warning", "ok": "ok"}


class Column(NamedTuple):
    hop: str
    server: str = ""

    @property
    def title(self) -> str:
        return render(message(f"grid.{self.hop}"))


class Cell(NamedTuple):
    state: str
    text: str
    note: str

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "accepted")


class Row(NamedTuple):
    node: str
    cells: list[Cell | None]  # None where the node asks no such server


def grid(hops: Sequence[Json]) -> tuple[list[Column], list[Row]]:
    """The nodes with a failure come first."""
    servers = {hop: {_server(entry) for entry in hops if entry["hop"] == hop} for hop in HOPS}
    found: dict[str, dict[Column, list[Json]]] = {}
    for entry in hops:
        column = Column(entry["hop"], _server(entry) if len(servers[entry["hop"]]) <= _MOST_COLUMNS else "")
        found.setdefault(entry["node"], {}).setdefault(column, []).append(entry)
    columns = sorted(
        {column for own in found.values() for column in own}, key=lambda column: (HOPS.index(column.hop), column)
    )
    rows = [
        Row(node, [_cell(own[column]) if column in own else None for column in columns]) for node, own in found.items()
    ]
    return columns, sorted(rows, key=lambda row: min(STATES.index(cell.state) for cell in row.cells if cell))


def _server(entry: Json) -> str:
    return str(entry["pod"].partition("/")[2] or entry["address"])


def _cell(entries: Sequence[Json]) -> Cell:
    worst = min(entries, key=lambda entry: (STATES.index(entry["state"]), -(entry["ms"] or 0)))
    state, sent, lost = worst["state"], worst["sent"], worst["lost"]
    notes = [
        message(f"grid.lost-{way}", lost=lost[way], sent=sent[way]) for way in ("udp", "tcp", "pair") if lost.get(way)
    ]
    if sent and sent == lost:
        notes = [message("grid.no-reply")]
    elif worst["ms"]:
        notes = [message("grid.ms", ms=f"{worst['ms']:g}"), *notes[:1]]
    return Cell(state, render(message(f"grid.{state}")), render(message("grid.notes", notes=notes)))
