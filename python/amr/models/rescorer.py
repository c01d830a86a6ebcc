"""The rescorer's network: how likely a doubtful result is to be no signal, a misnamed one, or right."""

from pathlib import Path

from torch import nn

from .tensor_file import TensorFile

RESCORER_FILE = TensorFile("rescorer", "gr-amr-rescorer", format_version=1, remedy="install gr-amr again")
SHIPPED = Path(__file__).with_name("rescorer.safetensors")
OUTCOMES = ["no signal", "misnamed", "right"]
WIDTH = 48


def rescorer_network(inputs: int) -> nn.Sequential:
    """batch × inputs to the logits of the OUTCOMES."""
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, len(OUTCOMES))
    )


def write_rescorer(path: Path, network: nn.Module, command: str) -> None:
    RESCORER_FILE.write(path, network.state_dict(), {"command": command})


def read_rescorer(path: Path = SHIPPED) -> nn.Module:
    weights, _ = RESCORER_FILE.read(path)
    with RESCORER_FILE.understanding(path):
        network = rescorer_network(weights["0.weight"].shape[1])
        network.load_state_dict(weights)
    return network.eval()
