"""The paper's equations against values worked out on paper."""

import math

import numpy as np
import pytest
import torch
from torch import nn

from gnuradio.amr.models.student_pair import StudentPair
from gnuradio.amr.training.dualbranch import losses, views
from gnuradio.amr.training.dualbranch.losses import Objective
from gnuradio.amr.training.dualbranch.recipes import RECIPES

# Two frames × two students × two classes. Only the first student is stable, and only on the first frame.
WEAK = torch.tensor([[[0.9, 0.1], [0.6, 0.4]], [[0.5, 0.5], [0.1, 0.9]]])
STRONG = torch.tensor([[[0.85, 0.15], [0.3, 0.7]], [[0.7, 0.3], [0.9, 0.1]]])
CONSISTENCY = (0.05**2 + 0.2**2) / 2 + (0.3**2 + 0.8**2) / 2
CROSS_STABLE = (0.9 - 0.3) ** 2 / 2
CROSS_ALL = (0.6**2 + 0.4**2) / 2 + (0.25**2 + 0.6**2) / 2


def generator():
    return torch.Generator().manual_seed(0)


def test_eq_4_and_5_rotation_multiplies_by_a_unit_phasor():
    rotated = views.rotate(torch.tensor([[[1.0, 3.0], [0.0, 4.0]]]), torch.tensor([[math.pi / 6]]))
    expected = np.array([1, 3 + 4j]) * (math.sqrt(3) / 2 + 0.5j)
    np.testing.assert_allclose(rotated[0], [expected.real, expected.imag], atol=1e-6)


def test_eq_6_noise_is_white_and_has_the_snr_relative_to_each_frame():
    frames = torch.ones(2, 2, 50_000) * torch.tensor([1.0, 100.0])[:, None, None]
    noise = views.white_noise(frames, generator(), snr=(20, 20)) - frames
    np.testing.assert_allclose(noise.square().sum(1).mean(1), [0.02, 200], rtol=0.02)
    assert abs(np.corrcoef(noise[0, 0, 1:], noise[0, 0, :-1])[0, 1]) < 0.02


def test_eq_7_the_weak_view_turns_each_frame_by_one_uniform_phase():
    weak = RECIPES["paper"].views(8).weak(torch.ones(4000, 2, 3), generator())
    turn = (weak[:, 0] + 1j * weak[:, 1]).numpy() / (1 + 1j)
    np.testing.assert_allclose(turn, np.exp(1j * np.angle(turn[:, :1])).repeat(3, 1), atol=1e-5)
    assert np.histogram(np.angle(turn[:, 0]), 4)[0] == pytest.approx([1000] * 4, rel=0.1)


def test_eq_8_the_strong_view_adds_noise_10_to_25_db_down():
    frames = torch.ones(300, 2, 4096)
    snr = -10 * (RECIPES["paper"].views(8).strong(frames, generator()) - frames).square().mean((1, 2)).log10()
    assert [snr.min(), snr.median(), snr.max()] == pytest.approx([10, 17.5, 25], abs=1)


def test_eq_9_and_10_one_student_is_xavier_and_the_other_kaiming():
    torch.manual_seed(0)
    first, second = (student.joint[0].weight for student in StudentPair(11, "mcldnn").students)
    fan = 100 * 2 * 5
    assert first.std().item() == pytest.approx(math.sqrt(2 / (fan + fan)), rel=0.01)
    assert second.std().item() == pytest.approx(math.sqrt(2 / fan), rel=0.01)


def test_eq_11_and_12_each_student_scores_the_frame_by_itself():
    pair = StudentPair(3).eval()
    for student, bias in zip(pair.students, ([1.0, 2.0, 3.0], [6.0, 5.0, 4.0]), strict=True):
        nn.init.zeros_(student.head.weight)
        student.head.bias.data = torch.tensor(bias)
    assert pair(torch.randn(1, 2, 128)).tolist() == [[[1, 2, 3], [6, 5, 4]]]


@pytest.mark.parametrize(
    ("weak", "strong", "expected"),
    [(0.9, 0.85, True), (0.1, 0.15, True), (0.9, 0.1, False), (0.9, 0.75, False), (0.7, 0.9, False)],
)
def test_eq_13_and_14_stability_needs_one_class_and_two_confident_views(weak, strong, expected):
    pair = [torch.tensor([[[top, 1 - top], [0.5, 0.5]]]) for top in (weak, strong)]
    assert losses.stable(*pair, threshold=0.75).tolist() == [[expected, False]]


def test_eq_15_consistency():
    assert losses.consistency_loss(WEAK, STRONG).item() == pytest.approx(CONSISTENCY)


def test_eq_16_a_stable_student_teaches_the_other_and_learns_nothing_from_it():
    weak, strong = WEAK.clone().requires_grad_(), STRONG.clone().requires_grad_()
    loss = losses.cross_student_loss(weak, strong, losses.stable(WEAK, STRONG, 0.8))
    loss.backward()
    assert loss.item() == pytest.approx(CROSS_STABLE)
    assert weak.grad is None
    assert strong.grad.abs().sum(2).bool().tolist() == [[False, True], [False, False]]


def test_eq_17_cross_entropy_of_both_students():
    expected = -(math.log(0.9) + math.log(0.5)) / 2 - (math.log(0.6) + math.log(0.9)) / 2
    assert losses.labelled_loss(WEAK.log(), torch.tensor([0, 1])).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("objective", "expected"),
    [
        (Objective(), 5 * (CONSISTENCY + CROSS_STABLE)),
        (Objective(consistency=False), 5 * CROSS_STABLE),
        (Objective(consistency=False, stability=False), 5 * CROSS_ALL),
        (Objective(dual_student=False), 5 * CONSISTENCY),
        (Objective(hard_weight=2), 5 * CONSISTENCY - 2 * math.log(0.3) / 2),
    ],
)
def test_eq_18_and_the_ablation_switches(objective, expected):
    assert losses.unlabelled_loss(WEAK.log(), STRONG.log(), objective, epoch=0)[0].item() == pytest.approx(expected)


def test_eq_19_the_threshold_rises_and_decides_who_teaches():
    assert [Objective().threshold(epoch) for epoch in (0, 10, 50, 51)] == pytest.approx([0.8, 0.83, 0.95, 0.95])
    taught = [losses.unlabelled_loss(WEAK.log(), STRONG.log(), Objective(), epoch)[1].sum() for epoch in (10, 20)]
    assert taught == [1, 0]


def test_raising_the_floor_follows_the_frames_own_noise():
    noise = torch.randn(200, 2, 1024, generator=generator())
    for level in (0.01, 1.0):
        frames = 1 + level * noise
        added = (views.raise_noise_floor(frames, generator()) - frames).square().mean((1, 2))
        rise = 10 * (added / level**2).log10()
        assert [rise.min(), rise.max()] == pytest.approx([-6, 6], abs=1)


def test_sliding_keeps_the_symbol_clock():
    slid = views.slide(torch.arange(32.0).expand(500, 2, 32), generator(), samples_per_symbol=4)
    assert (slid.diff() % 4 == 1).all()
    assert (slid[:, 0, 16] - 16).unique().tolist() == list(range(-4, 5))
