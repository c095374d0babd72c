"""A batch's progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(files: int, is_shown: bool) -> Iterator[Callable[[float], None]]:
    """Gives a function that any thread may call with the share of a file that it has just got through."""
    if not is_shown:
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TextColumn("files"), TimeRemainingColumn()
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=files)
        yield lambda share: bar.advance(task, share)
