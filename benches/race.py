"""Times contestants side by side: interleaved, on rotating inputs, with answers checked."""

import random
import statistics
import time
from dataclasses import dataclass

import numpy as np

#: Repeating one small input would train the branch predictor, so small sizes get many inputs.
ROWS_PER_TURN = 300_000


@dataclass
class Contestant:
    """One way to compute a row's result.

    Only `call` is timed. `prepare` converts an input to the library's own containers beforehand.
    `answer` extracts numbers from the result, which must be within `tolerance` of the reference.
    """

    call: object
    prepare: object = lambda *arguments: arguments
    answer: object = lambda result: result
    tolerance: float = 1e-9


def race(make, size, contestants, seconds):
    """Returns each contestant's median seconds per call, by name.

    `make(seed)` builds an input of `size` values, and `seconds` is about how long to spend. The
    first contestant's answers are the reference.
    """
    inputs = [make(seed) for seed in range(min(200, max(1, ROWS_PER_TURN // size)))]
    entrants = {
        name: entrant if isinstance(entrant, Contestant) else Contestant(entrant)
        for name, entrant in contestants.items()
    }
    prepared = {name: [e.prepare(*each) for each in inputs] for name, e in entrants.items()}
    expected, warm_up = None, {}
    for name, entrant in entrants.items():
        started = time.perf_counter()
        answer = entrant.answer(entrant.call(*prepared[name][0]))
        warm_up[name] = (time.perf_counter() - started) * len(inputs)
        expected = answer if expected is None else expected
        np.testing.assert_allclose(answer, expected, rtol=0, atol=entrant.tolerance, err_msg=name)

    times = {name: [] for name in entrants}
    order = random.Random(0)
    deadline = time.perf_counter() + seconds
    for turn in range(101):
        if turn >= 5 and time.perf_counter() > deadline:
            break
        # Shuffled, since each leaves the caches and the heap in a state that affects the next.
        for name, entrant in order.sample(list(entrants.items()), len(entrants)):
            # A contestant that takes seconds gets fewer turns.
            if sum(times[name]) * len(inputs) > 3 * seconds:
                continue
            started = time.perf_counter()
            for arguments in prepared[name]:
                entrant.call(*arguments)
            times[name].append((time.perf_counter() - started) / len(inputs))
    return {name: statistics.median(turns) for name, turns in times.items()}
