"""The `gr_amr` command.

A command is a module with `add_arguments(parser)` and `run(options)`. Only the chosen one is imported, so
`--help` does not wait for torch or GNU Radio.
"""

import argparse
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from ..errors import AmrError, cause
from .interruption import drop_stdout, ending_on_signals
from .warning import warn

# A command is its summary, or its summary and its own commands; `train field` lives in train_field.py.
Commands = dict[str, "str | tuple[str, Commands]"]
COMMANDS: Commands = {
    "demo": "synthesise a band, scan it, and print what was sent beside what was found",
    "scan": "name the signals in recordings",
    "live": "name signals as they arrive from a radio or a recording",
    "inspect": "measure the signals in a recording, and show the evidence on a page",
    "extract": "write each signal in a recording as IQ, audio or bits",
    "report": "say from a log how busy each channel was, and which emitters are new",
    "generate": "write a synthetic dataset",
    "train": (
        "train a model",
        {
            "detector": "train the scene network, which finds the signals",
            "field": "train the cascade that names real signals",
            "rescorer": "train the network that weeds out doubtful results",
            "hybrid14": "train the compact cascade for the hybrid paper's 14 classes",
            "paper": "train the hybrid paper's own CNN, gate and BiLSTM",
            "signature": "train the signature that adapt starts from",
            "dualbranch": "train two students from a few labels and many unlabelled frames",
        },
    ),
    "adapt": "teach a model your own signals from a few labelled recordings",
    "eval": "measure a model on a dataset",
    "experiment": "repeat one of the hybrid paper's experiments",
    "export": "write a model as TorchScript or ONNX",
    "bench": "measure speed against baselines",
    "grc": "open GNU Radio Companion with the AMR blocks",
    "doctor": "check the installation and say how to fix it",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line like any other mistake, where argparse would print the whole usage first."""
        raise AmrError(f"{message}; see `{self.prog} --help`")


def _add_commands(parser: argparse.ArgumentParser, commands: Commands, words: list[str], prefix: str = "") -> None:
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, entry in commands.items():
        summary, nested = (entry, None) if isinstance(entry, str) else entry
        command = choices.add_parser(name, help=summary, description=summary)
        if words[:1] != [name]:
            continue
        if nested:
            _add_commands(command, nested, words[1:], f"{prefix}{name}_")
        else:
            module = import_module(f".{prefix}{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)


def _fail(message: str) -> int:
    warn(message)
    try:
        sys.stdout.flush()
    except OSError:  # which would be reported again at exit
        drop_stdout()
    return 1


def main(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    os.environ.setdefault("GR_CONF_LOG_LOG_FILE", "stderr")  # GNU Radio's default, stdout, would corrupt JSON
    parser = _Parser(prog="gr_amr", description="Find radio signals and name their modulation.")
    try:
        with ending_on_signals():
            _add_commands(parser, COMMANDS, words)
            options = parser.parse_args(words or ["--help"])
            options.command_line = ["gr_amr", *words]
            options.run(options)
            sys.stdout.flush()
    except BrokenPipeError:
        drop_stdout()
        return 128 + signal.SIGPIPE
    except ImportError as error:
        return _fail(f"{cause(error)}; `gr_amr doctor` says how to mend this")
    except (AmrError, OSError, MemoryError, RuntimeError) as error:  # the last is how torch and GNU Radio fail
        return _fail(cause(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
