"""A bench at the cores' pins, written from docs/fpga.md and apart from the drivers."""

import ctypes
import random
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build/release"
DESCRIBE, SPLIT, LETTERS, PASS, SCORES = range(1, 6)
DONE, UNKNOWN_REQUEST, WRONG_LENGTH, BEYOND_LIMITS, WRONG_TOTALS = range(5)


def bits(word, first, count):
    return word >> first & (1 << count) - 1


def pack(values, width):
    return sum((value & (1 << width) - 1) << width * i for i, value in enumerate(values))


def status(reply):
    return bits(reply, 8, 8)


class Pins(ctypes.Structure):
    _fields_ = (
        ("request_data", ctypes.c_char_p),
        *((name, ctypes.c_bool) for name in ("reset", "request_valid", "request_last", "reply_ready")),
        *((name, ctypes.c_bool) for name in ("request_ready", "reply_valid", "reply_last")),
        ("reply_data", ctypes.c_uint64),
    )


class Core:
    """A packet is a list of beats, and a reply is one number. `stalls` is the share of cycles held back."""

    def __init__(self, kind, variant, stalls=0.0):
        folder = BUILD / ("cores" if variant == "routed" else f"tests/fpga/{variant}")
        self.library = ctypes.CDLL(str(folder / f"liblanewise_{kind}_core.so"))
        self.library.lanewise_core_open.restype = ctypes.c_void_p
        self.model = ctypes.c_void_p(self.library.lanewise_core_open())
        self.beat_bytes = 8 * self.library.lanewise_core_beat_words()
        self.pins, self.random, self.stalls, self.cycles = Pins(), random.Random(1), stalls, 0
        self.reset()
        (self.description,) = self.exchange([[DESCRIBE]], 1)

    def tick(self):
        self.cycles += 1
        self.library.lanewise_core_tick(self.model, ctypes.byref(self.pins))

    def reset(self):
        self.pins.request_valid, self.pins.reset = False, True
        self.tick()
        self.pins.reset = False

    def exchange(self, packets, count, cut_off_after=None):
        """Sends all, and waits for `count` replies, or else stops wherever it is after so many cycles."""
        beats = [(beat, i == len(packet) - 1) for packet in packets for i, beat in enumerate(packet)][::-1]
        pins, replies, words, start = self.pins, [], [], self.cycles
        while (beats or len(replies) < count) and self.cycles - start != cut_off_after:
            assert self.cycles - start < 300_000, "the core hangs"
            if beats and not pins.request_valid and self.random.random() >= self.stalls:
                pins.request_valid, pins.request_last = True, beats[-1][1]
                pins.request_data = beats[-1][0].to_bytes(self.beat_bytes, "little")
            pins.reply_ready = self.random.random() >= self.stalls
            is_taken = pins.request_valid and pins.request_ready
            if pins.reply_valid and pins.reply_ready:
                words.append(pins.reply_data)
                if pins.reply_last:
                    replies.append(pack(words, 64))
                    words = []
            self.tick()
            if is_taken:
                pins.request_valid = False
                beats.pop()
        return replies

    def drain(self, cycles):
        return self.exchange([], cycles, cut_off_after=cycles)

    def garble(self, packet):
        """Cuts it short, lengthens it, or changes a bit in one of its first beats."""
        at = self.random.randrange(min(len(packet), 4))
        flipped = [*packet[:at], packet[at] ^ 1 << self.random.randrange(64), *packet[at + 1 :]]
        return self.random.choice([packet[: self.random.randint(1, len(packet))], packet * 2, flipped])
