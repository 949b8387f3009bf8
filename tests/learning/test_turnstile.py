import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from payoff.learning.learners.shared.turnstile import Turnstile


def test_nobody_moves_while_another_leaves_and_a_failure_blocks_nobody():
    turnstile, moving, seen_on_leaving = Turnstile(), set(), []

    def visit(rounds):
        with turnstile.visit() as pause:
            for done in range(1, rounds + 1):
                moving.add(rounds)
                time.sleep(0.0005)
                moving.discard(rounds)
                if rounds == 7:
                    raise RuntimeError
                pause(done == rounds)
            time.sleep(0.001)
            seen_on_leaving.append(set(moving))

    with ThreadPoolExecutor(4) as pool:
        visits = {rounds: pool.submit(visit, rounds) for rounds in range(1, 21)}
    with pytest.raises(RuntimeError):
        visits[7].result()
    assert seen_on_leaving == [set()] * 19
