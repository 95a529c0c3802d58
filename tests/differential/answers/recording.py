"""What a current CoreDNS did with the generated cases, so that the model is judged without the program.

Each case is a line: a checksum of its Corefile and questions, then `-` if it didn't start, or each reply's number.
A reply has `?` for the name and the type that were asked.
"""

import json
import zlib
from pathlib import Path

from tests.differential.answers.generator import generate

PATH = Path(__file__).with_name("recorded.json")
COMMAND = "make record-coredns NOLOOP_COREDNS=PATH"


def _checksum(case):
    return f"{zlib.crc32(json.dumps(case).encode()):08x}"


def write(version, seed, results):
    numbers, lines = {}, []
    for case, replies in results:
        asked = zip(case.questions, replies or (), strict=False)
        short = (reply.replace(f",{ask.name},{ask.type}", ",?") for ask, reply in asked)
        words = [str(numbers.setdefault(reply, len(numbers))) for reply in short]
        lines.append(" ".join([_checksum(case), *(words or ["-"])]))
    data = {"command": COMMAND, "version": version, "seed": seed, "replies": list(numbers), "cases": lines}
    PATH.write_text(json.dumps(data, indent=0) + "\n")


def read():
    """The version, and each case with its replies."""
    data, results = json.loads(PATH.read_text()), []
    for number, line in enumerate(data["cases"]):
        case = generate(data["seed"], number, data["version"])
        checksum, *words = line.split()
        if checksum != _checksum(case):
            raise ValueError(f"The generator has changed. Record again: {COMMAND}")
        asked = () if words == ["-"] else zip(case.questions, words, strict=True)
        replies = [data["replies"][int(word)].replace(",?", f",{ask.name},{ask.type}") for ask, word in asked]
        results.append((case, replies or None))
    return data["version"], results
