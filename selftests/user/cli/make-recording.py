#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Writes a recording of a made-up GPU, with 1 ms intervals, from words on the command line.

N is an interval in which A[1] grows by N; @NAME is a marker; "clock" a reading of both clocks;
"lose" drops the next report; "wait" loses 2 s of reports; "missed" tells of two markers that a
full ring missed; "cut" ends the file early. The CPU's clock starts at 5 s, and gains 1% on the
GPU's. KEY=VALUE changes or adds a line of the GPU's description.

For the built-in formulas, add "set=Basic". An interval can then be a list such as
"clocks:1000,busy:500,ps:20", with the names of COUNTERS. "+KEY VALUE" is a note.
In such a list, "us:250" shortens the interval, and "context:32" names the context that runs after
it, with 0 for none.
"""
import pathlib
import struct
import sys

TICKS = 1000
TARGET = {"chip": "tglgt2", "family": "gen12", "format": "1", "pci_address": "0000:00:02.0",
          "$GpuTimestampFrequency": "1000000"}
CATALOG = "gputally-catalog 1\nset S\nchips gen12\nmetric Work\nunit: =a,\"b\\\nvalue A[1]\n" \
          "metric Inverse\nvalue 60 / A[1]\n"
PARTS = pathlib.Path(__file__).parents[3] / "lib/catalog/sets/intel"
BASIC = "gen12.set", "time.part", "clocks.part", "busy.part", "gen8-fixed.part"
# Where each counter is, among a report's 32-bit words. Texels are counted in fours.
COUNTERS = {"clocks": 3, "busy": 4, "vs": 5, "ps": 10, "texels": 32, "misses": 33}


def record(kind: int, body: bytes, flags: int = 0) -> None:
    body += bytes(-len(body) % 8)
    sys.stdout.buffer.write(struct.pack("<HHI", kind, flags, 8 + len(body)) + body)


def note(word: str) -> None:
    record(0x8004, word[1:].replace(" ", "\0", 1).encode() + b"\0")


def clock(time: int) -> bytes:
    cpu = 5_000_000_000 + (time - START) * 1010
    return struct.pack("<QQQ", cpu - 40, time, cpu + 40)


def sample(sequence: int, time: int, work: list[int]) -> None:
    report = struct.pack("<64I", 1 << 19 | bool(work[2]) << 16, time % 2**32, *work[2:])
    record(1, struct.pack("<QQ4I", sequence, time, 1, 1, 256, 40) + report)


START = 2**32 - 2 * TICKS


def main(words: list[str]) -> None:
    settings = [word for word in words if "=" in word and not word.startswith("@")]
    words = [word for word in words if word not in settings]
    facts = TARGET | dict(setting.split("=", 1) for setting in settings)
    catalog = CATALOG
    if facts.pop("set", None):
        catalog = "gputally-catalog 1\n" + "".join((PARTS / name).read_text() for name in BASIC)
    target = "".join(f"{key} {value}\n" for key, value in facts.items())
    sys.stdout.buffer.write(b"GPUTALLY" + struct.pack("<Q", 1))
    for kind, text in enumerate((target, catalog, ""), 0x8001):
        record(kind, text.encode() + b"\0")
    while words and words[0].startswith("+"):
        note(words.pop(0))
    record(4, struct.pack("<IIQ64s", 1, 1, 1_000_000, b"S"))
    record(5, clock(START))
    time, work, sequence = START, [0] * 64, 0
    sample(0, START, work)
    for before, word in zip([""] + words, words):
        if word == "cut":
            return
        if word == "clock":
            record(5, clock(time))
        elif word.startswith("@"):
            record(7, clock(time) + struct.pack("<QQ64s", 0, 0, word[1:].encode()), 8)
        elif word.startswith("+"):
            note(word)
        elif word == "missed":
            record(7, clock(time) + struct.pack("<QQ64s", 2, 0, b""), 8 | 256)
        elif word == "wait":
            time, sequence = time + 2000 * TICKS, sequence + 2000
            record(2, struct.pack("<Q", 2000), 1)
        elif word != "lose":
            time, sequence = time + TICKS, sequence + 1
            for amount in word.split(","):
                name, _, count = amount.rpartition(":")
                if name == "us":
                    time += int(count) - TICKS
                elif name == "context":
                    work[2] = int(count)
                else:
                    work[COUNTERS[name or "vs"]] += int(count)
            if before == "lose":
                record(2, struct.pack("<Q", 1), 1)
            else:
                sample(sequence, time, work)
    record(5, clock(time))
    record(6, struct.pack("<II", 1, 0))


main(sys.argv[1:])
