import numpy as np
import pytest
import simulated_band as band
import two_days
from simulated_band import DAY


def summary(report, *options):
    """Each emitter's count and period, the most often heard first."""
    emitters = sorted(report(*options)["emitters"], key=lambda each: -each["count"])
    return [(each["count"], each["period"] and pytest.approx(each["period"], rel=0.01)) for each in emitters]


def test_the_second_of_two_days(log, rng):
    plan = band.band_plan(rng, 20)
    sent = band.transmissions(rng, plan, DAY - 1500, DAY) + band.transmissions(rng, plan, 1.6 * DAY, 1.6 * DAY + 1500)
    for start in (DAY - 1500, 1.6 * DAY):
        two_days.log_results(log, rng, [each for each in sent if 0 <= each.start - start < 1500], start, start + 1500)
    found, others = two_days.errors(log, sent, 1500)
    assert len(found) == 33 and others == [] and all(each["is_new_right"] for each in found)
    assert max(each[key] for each in found for key in ("count", "occupancy", "period")) < 0.01


@pytest.mark.parametrize(
    "difference", [{"snr_db": 27}, {"label": "QPSK"}, {"duration": 0.2}, {"offset": 1.5e3}, {}], ids=str
)
def test_two_beacons_on_one_channel(bursts, watch, report, difference):
    watch(bursts(np.arange(60) * 7.0 + 1) + bursts(np.arange(38) * 11.0 + 3.4, **difference), (0, 420))
    assert summary(report) == [(60, 7), (38, 11)]
    (channel,) = report()["channels"]
    assert channel["occupancy"] == pytest.approx((6 + 38 * difference.get("duration", 0.1)) / 420, rel=0.01)


def test_two_beacons_that_the_detector_joined_are_each_counted(bursts, watch, report):
    first, second = bursts(np.arange(40) * 7.0 + 1), bursts(np.arange(25) * 11.0 + 3.4, snr_db=27)
    first[16] |= {"duration": 0.5, "snr_db": 25}  # from 113.0 s to the end of the burst at 113.4 s
    watch(first + second[:10] + second[11:], (0, 280))
    assert summary(report) == [(40, 7), (25, 11)]
    assert report()["channels"][0]["occupancy"] == pytest.approx(6.5 / 280, rel=0.01)


def test_a_beacon_that_is_often_missed_is_not_two(bursts, watch, report):
    turns = [*range(12), *range(13, 37, 2)]
    watch(bursts(np.multiply(turns, 7.0) + 1), (0, 260))
    assert summary(report) == [(24, 7)]


def test_two_stations_that_take_turns_are_told_apart_by_power(bursts, watch, report, rng):
    times = np.cumsum(rng.uniform(6, 60, 80))
    watch(bursts(times[::2], duration=5, label="FM") + bursts(times[1::2], 0, 5, 28, "FM"), (0, 5000))
    assert summary(report) == [(40, None), (40, None)]


def test_a_fading_station_is_one_emitter_with_no_period(bursts, watch, report, rng):
    times = np.cumsum(12 + rng.exponential(40, 200))
    overs = [bursts([time], 0, rng.uniform(0.5, 10), rng.normal(25, 5), "FM")[0] for time in times]
    watch(overs, (0, times[-1] + 20))
    assert summary(report) == [(200, None)]


def test_a_beacon_stays_one_through_losses_drift_and_a_change_of_gain(bursts, watch, report, rng):
    times = (np.arange(300) * 30.0 + rng.normal(5, 0.3, 300))[rng.random(300) > 0.3]
    heard = [bursts([time], offset=time)[0] for time in times]
    watch([{**each, "power_db": each["power_db"] + 20 * (each["start"] > 4000)} for each in heard], (0, 9000))
    assert summary(report) == [(len(times), 30)]


def test_the_period_of_a_sensor_that_repeats_each_message(bursts, watch, report):
    watch(bursts((np.arange(12)[:, None] * 48.0 + [1, 1.5, 2]).ravel()), (0, 600))
    assert summary(report) == [(36, 48)]


@pytest.mark.parametrize("gaps", [(0.03, 0.03), (0.021, 0.045)], ids=["regular", "irregular"])
def test_sixty_hops_are_one_emitter_and_a_beacon_among_them_is_another(bursts, watch, report, rng, gaps):
    times, offsets = 1 + np.cumsum(rng.uniform(*gaps, 60)), rng.integers(-20, 20, 60) * 8e3
    hops = [bursts([time], offset, 0.02)[0] for time, offset in zip(times, offsets, strict=True)]
    watch(hops + bursts(np.arange(10) * 0.4 + 0.1, offsets[3], 0.08, 32), (0, 5))
    assert [count for count, _ in summary(report)] == [60, 10]
    (hopper,) = [each for each in report()["emitters"] if each["hops"]]
    assert hopper["high"] - hopper["low"] == pytest.approx(np.ptp(offsets), abs=1e3)


def test_a_slow_hopper_with_no_period(bursts, watch, report, rng):
    times = np.cumsum(1 + rng.exponential(20, 120))
    watch([bursts([time], rng.integers(10) * 2e4)[0] for time in times], (0, times[-1] + 1))
    assert summary(report) == [(120, None)]


def test_hops_that_the_detector_joined_are_each_counted(bursts, watch, report, rng):
    offsets = rng.permutation(40) * 8e3 - 160e3
    hops = [bursts([1 + 0.25 * number], offset, 0.15)[0] for number, offset in enumerate(offsets)]
    hops[30] |= {"duration": 0.9, "power_db": hops[30]["power_db"] - 10 * np.log10(3)}  # with hop 33
    hops[20] |= {"start": hops[20]["start"] - 0.01, "duration": 0.16}  # as a neighbour's click makes it
    watch(hops[:33] + hops[34:], (0, 12))
    assert summary(report) == [(40, 0.25)] and report()["emitters"][0]["occupancy"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_like_beacons_that_were_started_in_turn_are_no_hopper(bursts, watch, report, rng, is_shuffled):
    offsets = (rng.permutation(12) if is_shuffled else np.arange(12)) * 2e4
    watch(
        [each for n in range(12) for each in bursts(1 + n / 2 + np.arange(15) * (9 + 0.37 * n), offsets[n])], (0, 210)
    )
    found = sorted((each["period"], each["count"]) for each in report()["emitters"])
    assert found == [(pytest.approx(9 + 0.37 * number, rel=0.01), 15) for number in range(12)]


def test_a_sweep_gives_a_steady_signal_no_period_and_a_beacon_its_own(bursts, watch, report):
    visits = np.arange(200) * 2.3
    times = [time for time in np.arange(100) * 4.5 + 0.3 if time % 2.3 < 0.9]
    watch(bursts(visits, 5e4, 1.0, label="FM") + bursts(times), *((start, start + 1) for start in visits))
    assert summary(report) == [(200, None), (len(times), 4.5)]
    assert report()["emitters"][1]["occupancy"] == pytest.approx(1, abs=0.01)


def test_only_an_emitters_first_signal_is_new_even_after_a_restart(bursts, watch):
    first = watch(bursts([1, 5, 9]), (0, 10))
    second = watch(bursts([21, 25]) + bursts([22, 26], 5e4), (20, 30))
    assert [(each["emitter_id"], each["new"]) for each in first + second] == [
        *[(0, True), (0, False), (0, False)],
        *[(0, False), (1, True), (0, False), (1, False)],
    ]
