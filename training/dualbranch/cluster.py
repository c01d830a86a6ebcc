"""One process, or several that `torchrun` started."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from ...errors import AmrError
from ...models.runner import choose_device


@dataclass(frozen=True)
class Cluster:
    """This process's place among those that train one model. Only the leader touches files, bar the dataset."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def parallel(self, network: nn.Module) -> nn.Module:
        """`network`, with its gradients averaged over the processes."""
        if self.size == 1:
            return network
        return DistributedDataParallel(network, [self.device] if self.device.type == "cuda" else None)

    def total(self, values: Tensor) -> Tensor:
        """The sum over processes, in place."""
        if self.size > 1:
            distributed.all_reduce(values)
        return values

    def from_leader(self, action: Callable[[], Any]) -> Any:
        """Have the leader alone do `action`. Every process gets its result or its refusal, with no shared disk."""
        outcome: list[Any] = [None, None]
        if self.leads:
            try:
                outcome[0] = action()
            except (AmrError, OSError) as error:
                outcome[1] = error
        if self.size > 1:
            distributed.broadcast_object_list(outcome)
        if outcome[1]:
            raise outcome[1]
        return outcome[0]


@contextmanager
def join_cluster(device_name: str = "auto") -> Iterator[Cluster]:
    """Join the processes that torchrun's environment describes, if any."""
    device = choose_device(device_name)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Cluster(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        if device.index >= (gpus := torch.cuda.device_count()):
            raise AmrError(f"process {device.index} has no GPU of its own; give torchrun --nproc-per-node {gpus}")
        torch.cuda.set_device(device)
    # Training imports this on first use. Were that after the group is made, its default arguments would keep the
    # group's threads alive, and one that is still busy when the interpreter exits aborts the process.
    import_module("torch.distributed.nn")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Cluster(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
