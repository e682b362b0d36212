"""The minimum cut of an eight-connected grid.

Boykov and Kolmogorov, "An Experimental Comparison of Min-Cut/Max-Flow Algorithms for Energy Minimization
in Vision", IEEE TPAMI 26(9), 2004. Two search trees grow from the terminals; where they meet, flow is
pushed, and the nodes that this cuts off look for new parents.

Nodes are the pixels of a grid with a margin of one that no edge reaches, so no step needs a bounds check.
Direction ``d ^ 4`` is the opposite of ``d``.
"""

import numpy as np

from chromacut.kernels.threads import kernel

# Row and column steps to the four neighbours that follow a pixel.
NEIGHBORS = ((0, 1), (1, 0), (1, 1), (1, -1))
FREE, SOURCE, SINK = 0, 1, -1
# A node's parent is a direction, or one of these.
TERMINAL, ORPHAN = 8, 9
UNREACHABLE = 1 << 30


@kernel
def min_cut(gain: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The mask with the greatest sum of ``gain`` (h, w), less the ``links`` (4, h, w) its outline severs."""
    height, width = gain.shape
    stride = width + 2
    excess = np.zeros((height + 2) * stride, np.float32)
    capacity = np.zeros((len(excess), 8), np.float32)
    steps = np.array([1, stride, stride + 1, stride - 1, -1, -stride, -stride - 1, 1 - stride])
    for y in range(height):
        for x in range(width):
            node = (y + 1) * stride + x + 1
            excess[node] = gain[y, x]
            for d in range(4):
                if y + NEIGHBORS[d][0] < height and 0 <= x + NEIGHBORS[d][1] < width:
                    capacity[node, d] = capacity[node + steps[d], d ^ 4] = links[d, y, x]
    tree = _max_flow(excess, capacity, steps)
    mask = np.empty((height, width), np.bool_)
    for y in range(height):
        for x in range(width):
            mask[y, x] = tree[(y + 1) * stride + x + 1] == SOURCE
    return mask


@kernel
def _max_flow(excess: np.ndarray, capacity: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Saturate the graph in place; return the tree that each node ends in."""
    count = len(excess)
    tree, parent = np.zeros(count, np.int8), np.full(count, TERMINAL, np.int8)
    # When a node's distance to its terminal was last known, and that distance.
    stamp, depth = np.zeros(count, np.int32), np.ones(count, np.int32)
    queue, queued = np.empty(count, np.int32), np.zeros(count, np.bool_)
    orphans = np.empty(count, np.int32)
    head = tail = time = 0
    for node in range(count):
        tree[node] = SOURCE if excess[node] > 0 else SINK if excess[node] < 0 else FREE
    for node in range(count):
        if tree[node] != FREE and _on_frontier(node, tree, steps):
            tail = _enqueue(node, queue, queued, tail)
    while head != tail:
        node, d = int(queue[head]), 0
        while d < 8 and tree[node] != FREE:
            side, other = tree[node], node + steps[d]
            room = capacity[node, d] if side == SOURCE else capacity[other, d ^ 4]
            if room > 0 and tree[other] == -side:
                time += 1
                start, way = (node, d) if side == SOURCE else (other, d ^ 4)
                lost = _augment(start, way, excess, capacity, steps, parent, orphans)
                tail = _adopt(
                    orphans, lost, capacity, steps, tree, parent, stamp, depth, time, queue, queued, tail
                )
                d = 0
                continue
            if room > 0 and tree[other] == FREE:
                tree[other], parent[other] = side, d ^ 4
                stamp[other], depth[other] = stamp[node], depth[node] + 1
                tail = _enqueue(other, queue, queued, tail)
            d += 1
        queued[node] = False
        head = head + 1 if head + 1 < count else 0
    return tree


@kernel
def _on_frontier(node: int, tree: np.ndarray, steps: np.ndarray) -> bool:
    differing = 0
    for d in range(8):
        differing += tree[node + steps[d]] != tree[node]
    return differing > 0


@kernel
def _enqueue(node: int, queue: np.ndarray, queued: np.ndarray, tail: int) -> int:
    if queued[node]:
        return tail
    queue[tail], queued[node] = node, True
    return tail + 1 if tail + 1 < len(queue) else 0


@kernel
def _augment(
    start: int,
    way: int,
    excess: np.ndarray,
    capacity: np.ndarray,
    steps: np.ndarray,
    parent: np.ndarray,
    orphans: np.ndarray,
) -> int:
    """Push all that fits through the edge where the trees meet; list the nodes cut off, and count them."""
    end = start + steps[way]
    flow = capacity[start, way]
    for side, node in ((SOURCE, start), (SINK, end)):
        while parent[node] != TERMINAL:
            d = parent[node]
            flow = min(flow, capacity[node + steps[d], d ^ 4] if side == SOURCE else capacity[node, d])
            node += steps[d]
        flow = min(flow, abs(excess[node]))
    capacity[start, way] -= flow
    capacity[end, way ^ 4] += flow
    lost = 0
    for side, node in ((SOURCE, start), (SINK, end)):
        signed = flow if side == SOURCE else -flow
        while parent[node] != TERMINAL:
            d = parent[node]
            above = node + steps[d]
            capacity[node, d] += signed
            capacity[above, d ^ 4] -= signed
            if (capacity[above, d ^ 4] if side == SOURCE else capacity[node, d]) <= 0:
                parent[node], orphans[lost] = ORPHAN, node
                lost += 1
            node = above
        excess[node] -= signed
        if excess[node] == 0:
            parent[node], orphans[lost] = ORPHAN, node
            lost += 1
    return lost


@kernel
def _adopt(
    orphans: np.ndarray,
    lost: int,
    capacity: np.ndarray,
    steps: np.ndarray,
    tree: np.ndarray,
    parent: np.ndarray,
    stamp: np.ndarray,
    depth: np.ndarray,
    time: int,
    queue: np.ndarray,
    queued: np.ndarray,
    tail: int,
) -> int:
    """Give each orphan the parent nearest its terminal, or set it free; return the queue's new tail."""
    while lost:
        lost -= 1
        node = np.int64(orphans[lost])
        side, nearest = tree[node], UNREACHABLE
        for d in range(8):
            other = node + steps[d]
            if tree[other] == side and (capacity[other, d ^ 4] if side == SOURCE else capacity[node, d]) > 0:
                distance = _distance_to_terminal(other, steps, parent, stamp, depth, time)
                if distance < nearest:
                    nearest, chosen = distance, d
        if nearest < UNREACHABLE:
            parent[node], stamp[node], depth[node] = chosen, time, nearest + 1
            continue
        tree[node] = FREE
        for d in range(8):
            other = node + steps[d]
            if tree[other] == side:
                if (capacity[other, d ^ 4] if side == SOURCE else capacity[node, d]) > 0:
                    tail = _enqueue(other, queue, queued, tail)
                if parent[other] == d ^ 4:
                    parent[other], orphans[lost] = ORPHAN, other
                    lost += 1
    return tail


@kernel
def _distance_to_terminal(
    start: int, steps: np.ndarray, parent: np.ndarray, stamp: np.ndarray, depth: np.ndarray, time: int
) -> int:
    """Walk up the tree, and note the distances on the way so that the next walk is short."""
    node, distance = start, 0
    while stamp[node] != time:
        if parent[node] == ORPHAN:
            return UNREACHABLE
        if parent[node] == TERMINAL:
            stamp[node], depth[node] = time, 1
        else:
            node, distance = node + steps[parent[node]], distance + 1
    distance += depth[node]
    node, left = start, distance
    while stamp[node] != time:
        stamp[node], depth[node] = time, left
        node, left = node + steps[parent[node]], left - 1
    return distance
