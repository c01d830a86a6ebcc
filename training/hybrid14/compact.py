"""Training `hybrid14`: both stages and the gate at once, on augmented frames and strangers."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...models.frame_math import planes
from ...models.hybrid_cascade import HybridCascade
from ...models.tuned_features import LENGTH, glance
from ..checkpoint import Checkpoint
from ..dataset import Dataset
from ..fitting import Schedule, fit
from .draws import chance, rotation, uniform, unit_power
from .strangers import strangers

SCHEDULE = Schedule(batch=256, learning_rate=4e-3, weight_decay=0.05, warm_up=0.04)
STRANGERS = 0.2  # for each known frame
STRANGER_WEIGHT = 0.4  # in the loss; weak strangers look like known signals, and should not outvote them
WEAKEST_SNR, STRONGEST_SNR = -8.0, 25.0  # dB
MISTUNING = 0.003  # cycles a sample
DOUBTED, ANY = 0.25, 0.05  # shares of a batch that the expert learns from


def _weakened(samples: Tensor, snr: Tensor, wanted: Tensor) -> Tensor:
    """Unit-power `samples` at `snr`, with noise added to bring them down to `wanted` dB."""
    noise_share = 1 / (1 + 10 ** (snr / 10))
    added = ((1 - noise_share) * 10 ** (-wanted / 10) - noise_share).relu()
    return samples + added.sqrt() * torch.randn_like(samples)


def augmented(samples: Tensor, snr: Tensor) -> Tensor:
    """batch × 2 × length, each frame perhaps mirrored, reversed, echoed, mistuned and noisier."""
    count = len(samples)
    samples = torch.where(chance(count, 0.5), samples.conj(), samples)
    samples = torch.where(chance(count, 0.5), samples.flip(1), samples)
    echo = chance(count, 0.1) * uniform(count, 0, 0.25) * rotation(uniform(count))
    samples = unit_power(samples + echo * samples.roll(int(torch.randint(1, 8, (), device="cpu")), dims=1))
    offset = chance(count, 0.25) * uniform(count, -MISTUNING, MISTUNING)
    samples = samples * rotation(offset * torch.arange(LENGTH) + uniform(count))
    wanted = WEAKEST_SNR + (snr.clamp(max=STRONGEST_SNR) - WEAKEST_SNR) * uniform(count) ** 1.5
    return planes(_weakened(samples, snr, torch.where(chance(count, 0.6), wanted, snr.clamp(max=STRONGEST_SNR))))


def draw_batch(frames: Tensor, classes: Tensor, snr: Tensor, unknown: int) -> tuple[Tensor, Tensor]:
    """Augmented frames and their classes, strangers last."""
    strange = strangers(round(STRANGERS * len(frames)))
    samples = torch.cat([unit_power(torch.complex(frames[:, 0].float(), frames[:, 1].float())), strange])
    snr = torch.cat([snr, torch.full([len(strange)], 60.0)])
    return augmented(samples, snr[:, None]), torch.cat([classes, torch.full([len(strange)], unknown)])


def train_network(
    data: Dataset, epochs: int, seed: int, device: torch.device, checkpoint: Checkpoint | None
) -> HybridCascade:
    """Its last class is `unknown`."""
    torch.manual_seed(seed)
    unknown = len(data.labels)
    network = HybridCascade(unknown + 1).to(device)
    frames, classes, snr = (torch.from_numpy(array).to(device) for array in (data.frames, data.classes, data.snr))
    weights = torch.tensor([1.0] * unknown + [STRANGER_WEIGHT], device=device)

    def loss(rows: Tensor) -> Tensor:
        with device:
            batch, truth = draw_batch(frames[rows], classes[rows].long(), snr[rows], unknown)
        samples, _, central, symbols = received = network.fast.receiver(batch)
        embedding = network.fast.embed(glance(samples, central, symbols))
        logits = network.fast.head(embedding)
        sureness = logits.detach().softmax(dim=1).amax(dim=1) * (torch.rand(len(truth), device=device) > ANY)
        asked = sureness.topk(round((DOUBTED + ANY) * len(truth)), largest=False).indices
        answers = network.expert.logits([part[asked] for part in received], embedding[asked].detach())
        outputs = [(logits, truth), (network.fast.gate.logits(embedding.detach()), truth), (answers, truth[asked])]
        return torch.stack([cross_entropy(*pair, weights) for pair in outputs]).sum()

    rows = torch.arange(len(data), device=device)
    fit("hybrid14", network, loss, rows, replace(SCHEDULE, epochs=epochs, seed=seed), checkpoint)
    return network
