"""First weights. Two students differ in theirs, so that they err on different frames."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

Initialiser = Callable[[Tensor], Tensor]
INITIALISERS: list[Initialiser] = [nn.init.xavier_uniform_, partial(nn.init.kaiming_normal_, nonlinearity="relu")]


def initialise(network: nn.Module, initialiser: Initialiser) -> None:
    """Draw the weights anew. An LSTM stays at chance without orthogonal recurrence and an open forget gate."""
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if "weight_hh" in name:
                nn.init.orthogonal_(parameter)
            elif parameter.dim() > 1:
                initialiser(parameter)
            elif "bias" in name:
                parameter.zero_()
                if "bias_ih" in name:
                    parameter.chunk(4)[1].fill_(1)
