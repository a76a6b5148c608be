"""A layer's matrix from its factors, as docs/butterfly.md defines it."""

import numpy as np


def levels_matrix(levels, descending):
    stacks = []
    for stack in levels:
        matrix, places = np.eye(stack.shape[-1]), np.arange(stack.shape[-1])
        for level, (own, other) in sorted(enumerate(stack), key=lambda item: item[0], reverse=descending):
            matrix = own[:, None] * matrix + other[:, None] * matrix[places ^ (1 << level)]
        stacks.append(matrix)
    return np.vstack(stacks)


def levels_of_angles(angles):
    stacks, count, pairs = angles.shape
    levels = np.empty((stacks, count, 2, 2 * pairs))
    for level in range(count):
        low = np.flatnonzero(np.arange(2 * pairs) & (1 << level) == 0)
        own, other, high = levels[:, level, 0], levels[:, level, 1], low + (1 << level)
        own[:, low] = own[:, high] = np.cos(angles[:, level])
        other[:, low], other[:, high] = -np.sin(angles[:, level]), np.sin(angles[:, level])
    return levels


def blocks_matrix(blocks):
    count, slots, inputs, outputs = blocks.shape
    matrix = np.zeros((count, outputs, count, inputs))
    for block, slot in np.ndindex(count, slots):
        matrix[block, :, block ^ (1 << slot >> 1)] = blocks[block, slot].T
    return matrix.reshape(count * outputs, count * inputs)


def dense(shape, factors, descending=False):
    f = {name: np.asarray(values, np.float64) for name, values in factors.items()}
    terms = []
    if "levels" in f or "angles" in f:
        terms.append(
            levels_matrix(f["levels"] if "levels" in f else levels_of_angles(f["angles"]), descending)
        )
    if "first" in f:
        terms.append(np.einsum("nip,gnp->gpni", f["first"], f["second"]).reshape(-1, f["first"][..., 0].size))
    if "blocks" in f:
        terms.append(blocks_matrix(f["blocks"]))
    if "down" in f:
        terms.append((f["down"] @ f["up"]).T)
    return sum(term[: shape[0], : shape[1]] for term in terms)


def distance(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)
