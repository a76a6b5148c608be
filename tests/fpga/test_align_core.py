"""The alignment core at its pins, against the textbook recurrence."""

import random
from itertools import accumulate

import pytest
from core_bench import (
    BEYOND_LIMITS,
    DESCRIBE,
    LETTERS,
    PASS,
    SCORES,
    UNKNOWN_REQUEST,
    WRONG_LENGTH,
    Core,
    bits,
    pack,
    status,
)

END_MARK, OVERFLOW = 31, 1 << 15


def smith_waterman(profile, subject, gap_first, gap_next):
    h, e, best = [0] * len(profile), [0] * len(profile), 0
    for letter in subject:
        diagonal = above = f = 0
        for i, scores in enumerate(profile):
            e[i], f = max(h[i] - gap_first, e[i] - gap_next), max(above - gap_first, f - gap_next)
            diagonal, h[i] = h[i], max(0, diagonal + scores[letter], e[i], f)
            above, best = h[i], max(best, h[i])
    return best


class Job:
    """A random query, and subjects of mixed lengths. The arrays of one slot end theirs together."""

    def __init__(self, core, draw, bank=0):
        self.arrays, self.cells, score_bits = (bits(core.description, first, 8) for first in (32, 40, 48))
        self.slots, self.bank, self.most = bits(core.description, 56, 4), bank, 2**score_bits - 1
        highest, letters = draw.choice([3, 11, 60, 127]), draw.choice([2, 31])
        self.profile = [
            [draw.randint(-highest - 1, highest) for _ in range(letters)]
            for _ in range(draw.randint(1, 3 * self.cells))
        ]
        self.ceiling = self.most - highest
        self.gap_first = draw.choice([0, 1, highest, self.most])
        self.gap_next = draw.choice([0, 1, min(self.gap_first, self.most + 1 - self.gap_first)])
        lengths = [draw.randint(0, 12) for _ in range(2)]
        self.subjects = [
            [
                [draw.choices(range(letters), k=length) for _ in range(self.arrays)]
                for length in draw.sample(lengths, 2)
            ]
            for _ in range(self.slots)
        ]

    def requests(self):
        streams = [
            [pack(across, 5) for row in slot for across in [*zip(*row, strict=True), [END_MARK] * 12]]
            for slot in self.subjects
        ]
        beats = [beat for turn in zip(*streams, strict=True) for beat in turn]
        half, flags = len(beats) // 2, self.bank << 8
        packets = [[LETTERS | flags | half << 48, *beats[half:]], [LETTERS | flags, *beats[:half]]]
        for first in range(0, len(self.profile), self.cells):
            rows = self.profile[first : first + self.cells]
            header = pack(
                [PASS | flags | (first == 0) << 9, self.gap_first, self.gap_next, len(beats) - 1], 16
            )
            scores = [
                pack([row[letter] for row in rows[group : group + 8]], 8)
                for letter in range(len(rows[0]))
                for group in range(0, self.cells, 8)
            ]
            packets.append([header, *scores])
        for number, slot in enumerate(self.subjects):
            for end in accumulate(len(row[0]) + 1 for row in slot):
                packets.append([SCORES | self.ceiling << 16 | (end - 1) * self.slots + number << 48])
        return packets

    def expected(self):
        rows = [row for slot in self.subjects for row in slot]
        scores = [smith_waterman(self.profile, s, self.gap_first, self.gap_next) for row in rows for s in row]
        return [score if score <= self.ceiling else OVERFLOW for score in scores]


def run(core, jobs):
    replies = core.exchange([p for job in jobs for p in job.requests()], len(jobs) * 2 * jobs[0].slots)
    assert {bits(reply, 0, 16) for reply in replies} == {SCORES}
    return [min(bits(reply, 16 + 16 * a, 16), OVERFLOW) for reply in replies for a in range(jobs[0].arrays)]


@pytest.mark.parametrize("stalls", [0, 0.4, 0.95])
@pytest.mark.parametrize("variant", ["routed", "small", "wide", "netlist"])
def test_each_score_is_exact_or_flagged(variant, stalls):
    core, draw = Core("align", variant, stalls), random.Random(f"{variant}{stalls}")
    jobs = [Job(core, draw, draw.randrange(2)) for _ in range(10 if variant == "routed" else 40)]
    expected = [score for job in jobs for score in job.expected()]
    assert run(core, jobs) == expected
    assert (OVERFLOW in expected) == (variant != "wide") and len(set(expected)) > 30


def test_each_fault_is_named():
    core, draw = Core("align", "small", 0.3), random.Random(3)
    faults = [
        (UNKNOWN_REQUEST, [9]),
        (UNKNOWN_REQUEST, [2, 0, 0]),
        (WRONG_LENGTH, [DESCRIBE, 0]),
        (WRONG_LENGTH, [SCORES, 0]),
        (WRONG_LENGTH, [LETTERS]),
        (WRONG_LENGTH, [PASS]),
        (WRONG_LENGTH, [PASS, *[0] * 32]),
        (BEYOND_LIMITS, [LETTERS | 511 << 48, 0, 0]),
        (BEYOND_LIMITS, [PASS | 512 << 48, 0]),
        (BEYOND_LIMITS, [PASS | 256 << 16, 0]),
        (BEYOND_LIMITS, [PASS | 255 << 16 | 2 << 32, 0]),
        (BEYOND_LIMITS, [SCORES | 512 << 48]),
    ]
    for cause, packet in faults:
        assert core.exchange([packet], 1) == [packet[0] % 256 | cause << 8]
        job = Job(core, draw)
        assert run(core, [job]) == job.expected()
    assert status(Core("align", "wide").exchange([[PASS, 0, 0, 0]], 1)[0]) == WRONG_LENGTH


@pytest.mark.parametrize("variant", ["small", "netlist"])
def test_it_is_usable_after_a_garbled_packet_or_a_reset_at_any_cycle(variant):
    core, draw = Core("align", variant, 0.1), random.Random(4)
    for cycles in range(0, 400, 3):
        lost, job = Job(core, draw).requests(), Job(core, draw)
        core.exchange([core.garble(draw.choice(lost))], 0)
        core.drain(60)
        assert run(core, [job]) == job.expected()
        core.exchange(lost, 99, cut_off_after=cycles)
        core.reset()
        assert run(core, [job]) == job.expected()
