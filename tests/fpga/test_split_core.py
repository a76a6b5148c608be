"""The split core at its pins, against fractions."""

import random
from collections import Counter
from fractions import Fraction

import pytest
from core_bench import (
    BEYOND_LIMITS,
    SPLIT,
    UNKNOWN_REQUEST,
    WRONG_LENGTH,
    WRONG_TOTALS,
    Core,
    bits,
    pack,
    status,
)

VARIANTS = ["routed", "small", "wide", "netlist"]
MAY_CUT = 0x80


def shape(core):
    return tuple(bits(core.description, first, 8) for first in (32, 40, 48))


def random_node(core, draw, records):
    """Each attribute's records. Short nodes and repeated attributes make ties."""
    units, classes, _ = shape(core)
    labels = draw.choices(range(draw.randint(1, classes)), k=records)
    allowed, attributes = draw.choice([0, 0.2, 1, 1]), []
    for _ in range(draw.randint(1, units)):
        order = draw.sample(labels, records) if draw.random() < 0.8 else sorted(labels)
        fresh = [label | MAY_CUT * (draw.random() < allowed) for label in order]
        attributes.append(draw.choice([fresh, fresh, *attributes[-1:]]))
    return attributes


def request(attributes):
    counts = Counter(record % MAY_CUT for record in attributes[0])
    totals = [counts[label] for label in range(max(counts) + 1)]
    header = SPLIT | len(totals) << 8 | len(attributes) << 16 | len(attributes[0]) << 32
    beats = [pack(records, 8) for records in zip(*attributes, strict=True)]
    return [header, sum(total**2 for total in totals), *totals, *beats]


def expected(attributes):
    best, reply = -1, SPLIT
    for attribute, records in enumerate(attributes):
        left, right = Counter(), Counter(record % MAY_CUT for record in records)
        for size, record in enumerate(records[:-1], 1):
            left[record % MAY_CUT] += 1
            right[record % MAY_CUT] -= 1
            score = sum(Fraction(sum(n * n for n in side.values()), side.total()) for side in (left, right))
            if record >= MAY_CUT and score > best:
                best, denominator = score, size * right.total()
                reply = pack(
                    [SPLIT | attribute << 16 | size << 32, int(score * denominator), denominator], 64
                )
    return reply


@pytest.mark.parametrize("stalls", [0, 0.4, 0.97])
@pytest.mark.parametrize("variant", VARIANTS)
def test_it_finds_the_best_cut_and_the_first_among_equals(variant, stalls):
    core, draw = Core("split", variant, stalls), random.Random(f"{variant}{stalls}")
    sizes = [*range(1, 20), *draw.choices(range(2, 40), k=20), 255]
    nodes = [random_node(core, draw, size) for size in sizes]
    assert core.exchange([request(node) for node in nodes], len(nodes)) == [expected(node) for node in nodes]


@pytest.mark.parametrize("variant", ["routed", "wide"])
def test_each_unit_takes_a_record_a_cycle(variant):
    core, cycles = Core("split", variant), []
    for records in (100, 1100):
        start = core.cycles
        core.exchange([request([[MAY_CUT | i % 3 for i in range(records)]] * shape(core)[0])], 1)
        cycles.append(core.cycles - start)
    assert cycles[1] - cycles[0] == 1000 and cycles[0] < 200


def test_each_fault_is_named():
    core, node = Core("split", "small", 0.3), [[MAY_CUT, MAY_CUT | 1, 1], [1, MAY_CUT, 1]]
    good = request(node)
    faults = [
        (UNKNOWN_REQUEST, [9, *good[1:]]),
        *((WRONG_LENGTH, good[:length]) for length in range(1, len(good))),
        (WRONG_LENGTH, [*good, 0]),
        (BEYOND_LIMITS, request([[4, 0]])),
        (BEYOND_LIMITS, request([[0, 1]] * 4)),
        (BEYOND_LIMITS, request([[0, 1] * 128])),
        (WRONG_TOTALS, request([node[0], [0, 0, 1]])),
        (WRONG_TOTALS, request([node[0], [4, 1, 1]])),
        (WRONG_TOTALS, [good[0], good[1] + 1, *good[2:]]),
    ]
    for cause, packet in faults:
        refusal, answer = core.exchange([packet, good], 2)
        assert (status(refusal), refusal >> 16, answer) == (cause, 0, expected(node))


@pytest.mark.parametrize("variant", ["small", "wide", "netlist"])
def test_it_is_usable_after_a_garbled_packet_or_a_reset_at_any_cycle(variant):
    core, draw = Core("split", variant, 0.1), random.Random(2)
    for cycles in range(110):
        lost, node = random_node(core, draw, 12), random_node(core, draw, 12)
        assert core.exchange([core.garble(request(lost)), request(node)], 2)[1] == expected(node)
        core.exchange([request(lost)] * 2, 2, cut_off_after=cycles)
        core.reset()
        assert core.exchange([request(node)], 1) == [expected(node)]
