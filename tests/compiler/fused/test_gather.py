from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from curvezoo.compiler.fused.gather import Gatherer


def test_hundreds_of_threads_get_their_own_answers_from_few_calls():
    batches, together = [], Barrier(300)
    double = Gatherer(lambda jobs: batches.append(jobs) or [2 * job for job in jobs])

    def twice(n):
        together.wait()
        return double(double(n))

    with ThreadPoolExecutor(300) as pool:
        assert list(pool.map(twice, range(300))) == [4 * n for n in range(300)]
    assert sum(map(len, batches)) == 600
    assert len(batches) < 30


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_failure_reaches_its_callers_and_no_later_one(error):
    def many(jobs):
        if "bad" in jobs:
            raise error
        return jobs

    call = Gatherer(many)
    with ThreadPoolExecutor(8) as pool:
        futures = [pool.submit(call, "bad") for _ in range(8)]
    assert all(isinstance(future.exception(), error) for future in futures)
    assert call("good") == "good"
