"""The hybrid paper's own networks: a spectrogram CNN, an MC-dropout perceptron and a BiLSTM."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from .frame_math import angle, normalised, power, turn
from .initialisation import initialise

CHANNELS, DENSE = (1, 16, 32, 64), 256
GATE_BINS, GATE_WIDTH, GATE_LAYERS = 64, 256, 3
GATE_INPUTS = GATE_BINS + 3
LSTM_SAMPLES, LSTM_WIDTH = 1024, 256
FLOOR = 1e-6


def spectrogram(samples: Tensor, size: int) -> Tensor:
    """Power of batch × time × frequency, from half-overlapped Hann windows, lowest frequency first."""
    window = torch.hann_window(size, device=samples.device)
    segments = samples.unfold(1, size, size // 2) * (window / window.norm())
    return power(torch.fft.fft(segments)).roll(size // 2, dims=2)


class SpectrogramCnn(nn.Module):
    """The fast path: three blocks of convolution over a log-power image."""

    def __init__(self, classes: int, image_size: int = 32, fft_length: int = 64, dropout: float = 0.4) -> None:
        super().__init__()
        self.image_size, self.fft_length = image_size, fft_length
        self.layers = nn.Sequential()
        for inputs, outputs in pairwise(CHANNELS):
            self.layers.extend(
                [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
            )
        flat = CHANNELS[-1] * (image_size // 8) ** 2
        self.layers.extend(
            [nn.Flatten(), nn.Linear(flat, DENSE), nn.ReLU(), nn.Dropout(dropout), nn.Linear(DENSE, classes)]
        )

    def features(self, frames: Tensor) -> Tensor:
        image = torch.log10(spectrogram(normalised(frames)[0], self.fft_length) + FLOOR)[:, None]
        return functional.interpolate(image, self.image_size, mode="bilinear", antialias=True)

    def forward(self, features: Tensor) -> Tensor:
        return self.layers(features)


class BayesianMlp(nn.Module):
    """The gate. Its masks are drawn once and stored, so a frame's uncertainty does not depend on its batch."""

    masks: Tensor

    def __init__(self, classes: int, passes: int = 30, dropout: float = 0.3) -> None:
        super().__init__()
        self.dropout = dropout
        self.scale = nn.BatchNorm1d(GATE_INPUTS, affine=False)
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([GATE_INPUTS] + [GATE_WIDTH] * GATE_LAYERS))
        self.output = nn.Linear(GATE_WIDTH, classes)
        self.register_buffer("masks", functional.dropout(torch.ones(GATE_LAYERS, passes, GATE_WIDTH), dropout))

    def features(self, frames: Tensor) -> Tensor:
        """A compact log spectrum, then the carrier, the −3 dB bandwidth and the power above the noise."""
        spectrum = spectrogram(normalised(frames)[0], GATE_BINS).mean(dim=1)
        excess = (spectrum - spectrum.topk(GATE_BINS // 4, largest=False)[0].mean(dim=1, keepdim=True)).relu() + FLOOR
        frequencies = torch.arange(GATE_BINS, device=frames.device) / GATE_BINS - 0.5
        parameters = [
            (excess * frequencies).sum(dim=1) / excess.sum(dim=1),
            (spectrum >= spectrum.amax(dim=1, keepdim=True) / 2).float().mean(dim=1),
            excess.mean(dim=1).log10(),
        ]
        return torch.cat([torch.log10(spectrum + FLOOR), torch.stack(parameters, dim=1)], dim=1)

    def forward(self, features: Tensor) -> Tensor:
        """Logits of one pass with fresh masks in training; otherwise the log of the stored passes' mean."""
        if not self.training:
            return self.passes(features).mean(dim=1).clamp(min=1e-12).log()
        values = self.scale(features)
        for layer in self.hidden:
            values = functional.dropout(layer(values).relu(), self.dropout)
        return self.output(values)

    def passes(self, features: Tensor) -> Tensor:
        """Probabilities of batch × passes × classes."""
        values = self.scale(features)[:, None]
        for index, layer in enumerate(self.hidden):
            values = layer(values).relu() * self.masks[index]
        return self.output(values).softmax(dim=2)

    def uncertainty(self, features: Tensor) -> Tensor:
        """The standard deviation, over the passes, of the probability of the class that they favour."""
        probabilities = self.passes(features)
        top = probabilities.mean(dim=1).argmax(dim=1)
        return (probabilities * functional.one_hot(top, self.output.out_features)[:, None]).sum(dim=2).std(dim=1)


class BiLstm(nn.Module):
    """The expert. It reads the envelope, frequency and phase of a frame's first samples."""

    def __init__(self, classes: int, samples: int = LSTM_SAMPLES, width: int = LSTM_WIDTH) -> None:
        super().__init__()
        self.samples = samples
        self.lstm = nn.LSTM(3, width, num_layers=2, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * width, classes)
        initialise(self, nn.init.xavier_uniform_)

    def features(self, frames: Tensor) -> Tensor:
        samples = normalised(frames)[0][:, : self.samples]
        return torch.stack([2 * power(samples).sqrt() - 2, angle(turn(samples, 1)), angle(samples) / math.pi], dim=2)

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.lstm(features)[0].mean(dim=1))


class _Fast(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.cnn, self.gate = SpectrogramCnn(classes), BayesianMlp(classes)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        uncertainty = self.gate.uncertainty(self.gate.features(frames))
        return self.cnn(self.cnn.features(frames)).log_softmax(dim=1), uncertainty, uncertainty[:, None]


class _Expert(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.network = BiLstm(classes)

    def forward(self, frames: Tensor, embedding: Tensor) -> Tensor:
        return self.network(self.network.features(frames)).log_softmax(dim=1)


class PaperCascade(nn.Module):
    """The two stages that `inference.cascade.Cascade` runs. The expert takes nothing from the fast path."""

    embedding_size = 1
    most_for_expert = 128  # frames in a batch; on a GPU each takes 16 MB

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fast = _Fast(classes)
        self.expert = _Expert(classes)
