"""A table for a terminal: signals that have ended scroll away above those on the air."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.text import Text

from .outputs import Output
from .text import HEADER, Report, table_row


@contextmanager
def live_table() -> Iterator[Output]:
    on_air: dict[int, Report] = {}

    def table() -> Text:
        text = Text(no_wrap=True, overflow="crop")
        text.append(HEADER, "bold")
        for result in sorted(on_air.copy().values(), key=lambda result: result["frequency"]):  # on rich's own thread
            text.append(f"\n{table_row(result)}", "green")
        return text

    with Live(get_renderable=table, refresh_per_second=4, redirect_stdout=False) as live:

        def write(result: Report) -> None:
            on_air[result["signal_id"]] = result
            if result["final"]:
                del on_air[result["signal_id"]]
                live.console.print(Text(table_row(result)), soft_wrap=True)

        yield Output(write, lambda settings: live.console.print(Text(settings), soft_wrap=True))
