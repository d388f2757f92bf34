"""The project's own way of compiling, against NumPy."""

import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from numba import config
from numba.core.caching import IndexDataCacheFile
from numba.core.errors import TypingError

from qiskit_qgnn.support.compiled import Kernel, inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros
from qiskit_qgnn.support.compiled.draws import next_state


@Kernel
def transposed(block):
    out = zeros((block.shape[2], block.shape[1], block.shape[0] + 1), np.float32)
    for i in range(block.shape[0]):
        for j in range(block.shape[1]):
            for k in range(block.shape[2]):
                out[k, j, i] = block[i, j, k]
    return out


@pytest.mark.parametrize("order", ["C", "F"])
def test_indexing_and_zeros_agree_with_numpy(order):
    block = np.asarray(np.arange(-30, 30, dtype=np.int16).reshape(3, 4, 5), order=order)
    np.testing.assert_array_equal(transposed(block), np.pad(block.T, [(0, 0), (0, 0), (0, 1)]))


def test_a_view_of_neighbours_outlives_the_kernel():
    view = Kernel(lambda offsets, neighbours, vertex: neighbours_of(offsets, neighbours, vertex))
    offsets = np.array([0, 2, 2, 5])
    found = [view(offsets, np.arange(10, 15, dtype=np.int32), vertex) for vertex in range(3)]
    assert [each.tolist() for each in found] == [[10, 11], [], [12, 13, 14]]


def test_an_array_that_cannot_be_had_is_a_memory_error():
    with pytest.raises(MemoryError):
        Kernel(lambda size: empty(size, np.int8))(2**60)


def test_an_inlined_part_may_not_hand_out_an_array():
    first_row = inlined(lambda table: table[0])
    with pytest.raises((TypeError, TypingError), match="returns an array"):
        Kernel(lambda table: len(first_row(table)))(np.zeros((2, 2)))


def test_kernels_free_all_that_they_allocate():
    script = """
import gc, networkx as nx, numpy as np
from numba.core.runtime import rtsys
from qiskit_qgnn import simulator, solve

for density in (0.5, 0.9):
    solve(nx.gnp_random_graph(100, density, seed=1), rounds=5, seed=1)
for size in (5, 10):
    simulator.expectation_and_gradient(nx.path_graph(size), np.ones(10), np.arange(2.0**size))
gc.collect()
counts = rtsys.get_allocation_stats()
print(counts.alloc > 1000, counts.alloc - counts.free)
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], text=True, timeout=500, env=os.environ | {"NUMBA_NRT_STATS": "1"}
    )
    assert printed == "True 0\n"


def test_a_negative_index_is_refused_where_it_can_be_seen():
    with pytest.raises(IndexError, match="cannot be negative"):
        Kernel(lambda values: values[-1])(np.arange(3))


@pytest.mark.parametrize("index", [-1, 3])
def test_a_check_of_bounds_covers_both_ends_in_kernels_and_their_parts(index, monkeypatch):
    def write(table, at):
        table[1, at] = 1

    monkeypatch.setattr(config, "BOUNDSCHECK", 1)
    part = inlined(lambda table, at: table[at, 0])
    for function in (write, lambda table, at: table[at][0], lambda table, at: part(table, at)):
        checked = Kernel(function)
        checked(np.zeros((3, 3)), 2)
        with pytest.raises(IndexError):
            checked(np.zeros((3, 3)), index)


def doubled(value):
    return 2 * value


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept_bytes", [0, 40])
def test_a_damaged_cache_is_compiled_again_and_mended(suffix, kept_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    kernel(doubled)(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept_bytes])
    assert kernel(doubled)(2) == 4
    later = kernel(doubled)
    assert (later(3), sum(later.stats.cache_hits.values())) == (6, 1)


def test_a_full_disk_under_the_cache_stops_nothing(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", fail)
    assert kernel(doubled)(2) == 4
    assert not list(tmp_path.rglob("*.nbi"))


@Kernel
def coin_tosses(state, out):
    for at in range(len(out)):
        state = next_state(state)
        out[at] = (state >> 32 & 0xFFFFFFFF) * 2 >> 32
    return state


def test_the_generator_wraps_as_whole_numbers_do():
    found = np.zeros(200, np.int64)
    last = coin_tosses(1, found)
    state = 1
    for toss in found:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        assert toss == state >> 63
    assert last % 2**64 == state
