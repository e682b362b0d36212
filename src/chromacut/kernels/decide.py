"""The default model's evidence at cells, and its decision at pixels."""

from typing import NamedTuple

import numpy as np

from chromacut.kernels.threads import kernel

# The colour table has this many bins along each axis.
BINS = 32
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
MIDDLE = np.float32(BINS / 2)
# A little less than the middle, so that rounding cannot carry a colour out of the table.
RADIUS = np.float32(BINS / 2 - 0.001)
LAST = np.float32(BINS - 0.5)
# Leads are compared as bytes, with this many steps to the greatest lead that votes can have.
LEAD_STEPS = 250
# Makes (x - sqrt(x * x + KNEE)) / 2 equal to the log of the logistic function at 0.
KNEE = np.float32(4 * np.log(2) ** 2)


class Evidence(NamedTuple):
    """What decides the pixels of one window. A class's total is its vote plus its entry in the table."""

    # (3, 4): from a pixel's red, green, blue and 1 to the table's axes.
    axes: np.ndarray
    # The light's correction, as a factor for each row and for each column of pixels.
    row_gains: np.ndarray
    col_gains: np.ndarray
    # (bins, classes), and for each bin its best class plus 256 times its lead, from `leaders`.
    table: np.ndarray
    leaders: np.ndarray
    # (classes, h, w) in 0..1, on cells of ``size`` pixels.
    votes: np.ndarray
    size: int


@kernel
def _bin_along(value: np.float32) -> np.int32:
    """Squash the whole line into the table, with the finest bins round 0."""
    place = MIDDLE + RADIUS * value / np.sqrt(ONE + value * value)
    # Written so that NaN, which a damaged model could give, stays in the table too.
    return np.int32(place if place > ZERO and place < LAST + HALF else ZERO)


@kernel
def find_bins(colors: np.ndarray, axes: np.ndarray, out: np.ndarray) -> None:
    """The table's bin for each of (3, N) colours."""
    red, green, blue = colors[0], colors[1], colors[2]
    out.fill(0)
    for axis in range(3):
        r, g, b, offset = axes[axis, 0], axes[axis, 1], axes[axis, 2], axes[axis, 3]
        for i in range(out.size):
            out[i] = np.int32(out[i] * BINS) + _bin_along(r * red[i] + g * green[i] + b * blue[i] + offset)


@kernel
def add_context(features: np.ndarray, weights: np.ndarray, limit: np.float32, out: np.ndarray) -> None:
    """Add each class's log probability, down to ``-limit``, to (classes, N) ``out``.

    The log odds are quadratic in each of the (F, N) features. ``weights`` is (classes, 1 + 2 F): a constant,
    then the features' factors, then their squares'.
    """
    count = len(features)
    odds = np.empty(features.shape[1], np.float32)
    for index in range(len(out)):
        odds.fill(weights[index, 0])
        for number in range(count):
            feature, linear, square = (
                features[number],
                weights[index, 1 + number],
                weights[index, 1 + count + number],
            )
            for i in range(odds.size):
                odds[i] += feature[i] * (linear + square * feature[i])
        total = out[index]
        for i in range(odds.size):
            total[i] += max(-limit, HALF * (odds[i] - np.sqrt(odds[i] * odds[i] + KNEE)))


@kernel
def leaders(scores: np.ndarray) -> np.ndarray:
    """For (classes, N) scores: the best class plus 256 times its lead in whole steps, as uint16."""
    count = scores.shape[1]
    best, second = scores[0].copy(), np.full(count, -np.inf, np.float32)
    out = np.zeros(count, np.uint16)
    for index in range(1, len(scores)):
        score = scores[index]
        for i in range(count):
            out[i] = index if score[i] > best[i] else out[i]
            second[i] = max(second[i], min(best[i], score[i]))
            best[i] = max(best[i], score[i])
    for i in range(count):
        out[i] += np.int32(min(np.float32(255), (best[i] - second[i]) * np.float32(LEAD_STEPS))) << 8
    return out


@kernel
def _row_bins(
    pixels: np.ndarray,
    columns: np.ndarray,
    gain: np.float32,
    evidence: Evidence,
    colors: np.ndarray,
    out: np.ndarray,
) -> None:
    """The bins of a row's pixels in the first ``out.size`` of ``columns``."""
    red, green, blue, gains = colors[0], colors[1], colors[2], evidence.col_gains
    for i in range(out.size):
        x = np.uint64(columns[i])
        factor, at = gain * gains[x], np.uint64(3) * x
        red[i] = factor * np.float32(pixels[at])
        green[i] = factor * np.float32(pixels[at + np.uint64(1)])
        blue[i] = factor * np.float32(pixels[at + np.uint64(2)])
    find_bins(colors, evidence.axes, out)


@kernel
def _between(pixel: int, size: int, cells: int) -> tuple[int, int, np.float32]:
    """The cells whose centres lie on either side of a pixel, and how far it is toward the second."""
    first, rest = divmod(2 * pixel + 1 - size, 2 * size)
    return max(first, 0), min(first + 1, cells - 1), np.float32(rest) / np.float32(2 * size)


@kernel
def _mix(first: np.float32, second: np.float32, share: np.float32) -> np.float32:
    return first + share * (second - first)


@kernel
def _columns(width: int, size: int, cells: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lefts, rights, shares = (
        np.empty(width, np.uint32),
        np.empty(width, np.uint32),
        np.empty(width, np.float32),
    )
    for x in range(width):
        lefts[x], rights[x], shares[x] = _between(x, size, cells)
    return lefts, rights, shares


@kernel
def _row_votes(votes: np.ndarray, top: int, bottom: int, share: np.float32, out: np.ndarray) -> None:
    for index in range(len(votes)):
        upper, lower, row = votes[index, top], votes[index, bottom], out[index]
        for i in range(row.size):
            row[i] = _mix(upper[i], lower[i], share)


@kernel
def _agreed(first: int, second: int) -> np.uint16:
    """The smaller lead of two `leaders`, which is none if their classes differ."""
    return np.uint16(min(first, second) if (first ^ second) & 255 == 0 else first & 255)


def safe_leads(table: np.ndarray) -> np.ndarray:
    """For each class, the `leaders` code above which a (classes, bins) table cannot overturn its vote."""
    return (np.ceil(-LEAD_STEPS * table.min(axis=1)).clip(0, 255).astype(np.uint16) << 8) + np.uint16(255)


@kernel
def _open_columns(
    pairs: np.ndarray,
    safe: np.ndarray,
    size: int,
    winners: np.ndarray,
    columns: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Fill a row's ``winners`` by vote. List the ``columns`` that may go otherwise, and their ``codes``."""
    count = 0
    for col in range(pairs.size + 1):
        code = _agreed(pairs[max(col - 1, 0)], pairs[min(col, pairs.size - 1)])
        first, last = max(0, col * size - (size + 1) // 2), min(winners.size, col * size + size // 2)
        for x in range(first, last):
            winners[np.uint64(x)] = code & 255
        if code <= safe[code & 255]:
            for x in range(first, last):
                columns[count], codes[count] = x, code
                count += 1
    return count


@kernel
def decide(
    rows: np.ndarray,
    evidence: Evidence,
    cell_leaders: np.ndarray,
    safe: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    """The class with the greatest total, for rows ``start:stop`` of (height, 3 width) pixels.

    Pixels are only read where the votes lead narrowly, and totals only worked out where the table disagrees.
    """
    votes, size, table, codes = evidence.votes, evidence.size, evidence.table, evidence.leaders
    width = out.shape[1]
    lefts, rights, shares = _columns(width, size, votes.shape[2])
    colors, bins, columns = (
        np.empty((3, width), np.float32),
        np.empty(width, np.uint32),
        np.empty(width, np.uint32),
    )
    winners, voted, doubts = np.empty(width, np.uint8), np.empty(width, np.uint16), np.empty(width, np.uint32)
    pairs = np.empty(votes.shape[2], np.uint16)
    line = np.empty((len(votes), votes.shape[2]), np.float32)
    known, count = -1, 0
    for y in range(start, stop):
        top, bottom, share = _between(y, size, votes.shape[1])
        if top + bottom != known:
            known = top + bottom
            for col in range(pairs.size):
                pairs[col] = _agreed(cell_leaders[top, col], cell_leaders[bottom, col])
            count = _open_columns(pairs, safe, size, winners, columns, voted)
        row = out[y]
        for x in range(width):
            row[x] = winners[x]
        if not count:
            continue
        _row_bins(rows[y], columns, evidence.row_gains[y], evidence, colors, bins[:count])
        doubtful = np.uint32(0)
        for i in range(count):
            vote, seen = voted[i], codes[bins[i]]
            doubts[doubtful] = i
            doubtful += np.uint32((vote < 256) | (((vote ^ seen) & 255 != 0) & (seen >> 8 >= vote >> 8)))
        _row_votes(votes, top, bottom, share, line)
        for i in doubts[:doubtful]:
            x, best, winner = columns[i], np.float32(-np.inf), 0
            for index in range(len(line)):
                total = _mix(line[index, lefts[x]], line[index, rights[x]], shares[x]) + table[bins[i], index]
                winner = index if total > best else winner
                best = max(best, total)
            row[x] = winner


@kernel
def totals(rows: np.ndarray, evidence: Evidence, start: int, stop: int, out: np.ndarray) -> None:
    """Every class's total in (classes, height, width) ``out``, for rows ``start:stop``."""
    votes, size, table = evidence.votes, evidence.size, evidence.table
    width = out.shape[2]
    lefts, rights, shares = _columns(width, size, votes.shape[2])
    colors, bins = np.empty((3, width), np.float32), np.empty(width, np.uint32)
    columns = np.arange(width).astype(np.uint32)
    line = np.empty((len(votes), votes.shape[2]), np.float32)
    for y in range(start, stop):
        top, bottom, share = _between(y, size, votes.shape[1])
        _row_bins(rows[y], columns, evidence.row_gains[y], evidence, colors, bins)
        _row_votes(votes, top, bottom, share, line)
        for index in range(len(line)):
            vote, row = line[index], out[index, y]
            for x in range(width):
                row[x] = _mix(vote[lefts[x]], vote[rights[x]], shares[x]) + table[bins[x], index]


@kernel
def closeness(scores: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """1 less the lead of the best of (classes, height, width) scores, for rows ``start:stop``."""
    for y in range(start, stop):
        best, second = scores[0, y].copy(), out[y]
        second.fill(0)
        for index in range(1, len(scores)):
            score = scores[index, y]
            for x in range(best.size):
                second[x] = max(second[x], min(best[x], score[x]))
                best[x] = max(best[x], score[x])
        for x in range(best.size):
            second[x] = ONE - (best[x] - second[x])
