"""How long jobs tell their caller where they are."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from pcbbench.environment import cores

Progress = Callable[[str, int, int], None]  # task, done, total (0 where unknown)


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""


def parallel_map[T, R](
    work: Callable[[T], R], items: Sequence[T], task: str, progress: Progress, threads: int = 0
) -> list[R]:
    """Map over threads, one per core by default. The first error cancels whatever has not started."""
    pool = ThreadPoolExecutor(threads or cores())
    results = []
    try:
        for result in pool.map(work, items):
            results.append(result)
            progress(task, len(results), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
