"""The DNS server that stands for the world outside the cluster."""

from collections.abc import Iterable
from pathlib import Path

from tests.lab.process import Place, wait_for
from tests.lab.tools import tool


class Upstream:
    """Authoritative for the root zone, so an unknown name is an instant NXDOMAIN. `daemon.log` lists each query."""

    def __init__(self, place: Place, folder: Path, address: str, records: Iterable[str]):
        self.address = address
        self._zone = folder / "zone"
        self.records = list(records)
        folder.mkdir(exist_ok=True)
        self._write_zone()
        (folder / "Corefile").write_text(f". {{\n  bind {address}\n  log\n  file zone {{\n    reload 500ms\n  }}\n}}\n")
        self.daemon = place.spawn(tool("coredns"), cwd=folder)
        self.daemon.wait_for_log("CoreDNS-")

    def add(self, *records: str) -> None:
        """Serve more zone-file lines, such as "lb.lab.test. A 198.18.0.50"."""
        self.records += records
        self._write_zone()
        wait_for(lambda: f" {len(self.records) + 1} SOA serial" in self.daemon.log, "the upstream to load its zone")

    def stop(self) -> None:
        self.daemon.stop()

    def _write_zone(self) -> None:
        soa = f". SOA ns.lab.test. admin.lab.test. {len(self.records) + 1} 60 60 60 5"
        draft = self._zone.with_suffix(".new")
        draft.write_text(
            "\n".join(["$TTL 5", soa, ". NS ns.lab.test.", f"ns.lab.test. A {self.address}", *self.records, ""])
        )
        draft.replace(self._zone)
