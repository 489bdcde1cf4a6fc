"""The inverted file, the index on a torch device, and what batches their work."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from retrieval import device_index
from retrieval.batching import Batcher
from retrieval.device_index import DeviceIndex
from retrieval.halving import Halving
from retrieval.index import Index
from retrieval.inverted import InvertedFile
from retrieval.scoring import Blend, Scores, fused, spread_of, squash, standing
from tests.installation import wait_for
from tests.samples import clusters


def exact(vectors, probe, count, among):
    return np.argsort(np.where(among, -vectors.astype(np.float32) @ probe, np.inf), kind="stable")[:count]


def test_a_stored_inverted_file_finds_the_nearest_within_a_mask_and_among_later_rows():
    vectors = clusters(40_000, kinds=50)[0].astype(np.float16)
    inverted = InvertedFile.trained(vectors[:10_000])
    inverted.catch_up(vectors[:10_000])
    index, among = Index(32), np.random.default_rng(0).random(len(vectors)) < 0.8
    index.inverted = InvertedFile.from_bytes(inverted.to_bytes())
    index.catch_up(vectors)

    for probe in vectors[-10:].astype(np.float32):
        rows = index.nearest(probe, 100, among=among)
        assert among[rows].all()
        assert np.isin(exact(vectors, probe, 100, among), rows).mean() >= 0.95
    assert len(index.inverted) == len(vectors)


@pytest.mark.parametrize("seed", range(3))
def test_the_device_ranks_as_the_cpu_does_alone_and_with_metadata(seed, monkeypatch):
    monkeypatch.setattr(device_index, "BLOCK", 64)
    dice, vectors = np.random.default_rng(seed), clusters(300, seed=seed)[0].astype(np.float16)
    index, among, probe = DeviceIndex(32, "cpu"), dice.random(300) < 0.7, vectors[0].astype(np.float32)
    for size in (100, 300):
        index.catch_up(vectors[:size])
        assert index.nearest(probe, 20, among=among).tolist() == exact(vectors[:size], probe, 20, among[:size]).tolist()

    sample, sources, shares = index.sample(), dice.random((2, 300), dtype=np.float32), np.float32([0.2, 0.3])
    look = Scores({"text": squash(standing(vectors.astype(np.float32), probe, sample))})
    wanted = fused(look, dict(enumerate(sources)), dict(enumerate(shares))).total
    blend = Blend(float((sample @ probe).mean()), spread_of(probe, sample), shares, sources, np.arange(300))
    best = np.argsort(np.where(among, -wanted, np.inf))[:20]
    assert index.nearest(probe, 20, among=among, blend=blend).tolist() == best.tolist()


def test_out_of_memory_halves_the_batch_and_loses_no_row():
    def work(some, room=5):
        if some.stop - some.start > room:
            raise torch.OutOfMemoryError
        return range(30)[some]

    halving = Halving(16)
    assert [row for batch in halving.run(work, 30) for row in batch] == list(range(30))
    assert halving.size == 4
    with pytest.raises(torch.OutOfMemoryError):
        list(halving.run(lambda some: work(some, 0), 30))


def test_requests_that_come_during_a_run_share_the_next_and_get_their_own_answers():
    sizes, may_end = [], threading.Event()

    def double(numbers):
        sizes.append(len(numbers))
        may_end.wait()
        return [2 * number for number in numbers]

    batcher = Batcher(double)
    with ThreadPoolExecutor(6) as threads:
        answers = threads.map(batcher, range(6))
        wait_for(lambda: sizes and sizes[0] + len(batcher._waiting) == 6)
        may_end.set()
        assert list(answers) == [0, 2, 4, 6, 8, 10]
    assert len(sizes) <= 2
