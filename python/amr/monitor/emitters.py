"""Grouping signals into emitters as they come, and mending the groups as more is learnt."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .emitter import Emitter, frequency_reach
from .hopping import beacons_in, channels_of_one, hopper_for, hops_up_to
from .period import trains
from .separation import FEWEST, are_alike, are_one, joined_beacons, parts
from .signal import SETTLED_SECONDS, Signal

MOST_LOADED = 5000  # emitters in memory; without a log, the one that has been silent longest is forgotten
RECENT_SIGNALS, YOUNG = 256, 12  # among which hops are sought; an emitter with fewer signals may be one of them
REVIEW_SHARE = 8  # an emitter is reviewed when one in so many of its signals is new
RECONSIDERED, FAR_LIKELIER = 48, 6.0  # of its latest signals; and the nats by which another must suit one better


@dataclass
class Changes:
    """What a log must be told."""

    emitters: dict[int, Emitter] = field(default_factory=dict)  # those that were merged away too
    moved: list[Signal] = field(default_factory=list)


class Emitters:
    """`load` gives the latest signals of an emitter that `learn_of` has announced."""

    def __init__(self, load: Callable[[int], list[Signal]] | None = None) -> None:
        self.loaded: dict[int, Emitter] = {}  # the most recently heard last
        self._load, self._next_id, self._changes = load, 0, Changes()
        self._places: dict[int, float | None] = {}  # each one's frequency, or None for a hopper
        self._by_frequency: list[tuple[float, int]] = []
        self._hoppers: set[int] = set()
        self._merged_into: dict[int, int] = {}
        self._recent: deque[Signal] = deque(maxlen=RECENT_SIGNALS)

    def learn_of(self, number: int, frequency: float, hops: bool, merged_into: int | None) -> None:
        """An emitter in the log, which another run or another receiver has made or changed."""
        self._next_id = max(self._next_id, number + 1)
        self._remove(number)
        if merged_into is None:
            self._place(number, None if hops else frequency)
        else:
            self._merged_into[number] = merged_into

    def unload(self) -> None:
        """After signals were deleted from the log."""
        self.loaded.clear()
        self._recent.clear()

    def current(self, number: int | None) -> int | None:
        """The number that an emitter has since any merges."""
        while number in self._merged_into:
            number = self._merged_into[number]
        return number

    def get(self, number: int | None) -> Emitter | None:
        number = self.current(number)
        if number not in self.loaded and number in self._places and self._load:
            if members := self._load(number):
                self.loaded[number] = Emitter(number, members, hops=number in self._hoppers)
            else:
                self._remove(number)
        return None if number is None else self.loaded.get(number)

    def match(self, signal: Signal) -> Emitter | None:
        candidates = [*self._near(signal.frequency, frequency_reach(signal)), *self._each(self._hoppers)]
        accepting = [emitter for emitter in candidates if emitter.accepts(signal)]
        return min(accepting, key=lambda emitter: emitter.surprise(signal), default=None)

    def add(self, signal: Signal) -> None:
        """Sets its `emitter_id`, unless that is known already. Later signals may change it."""
        if emitter := self.get(signal.emitter_id) or self.match(signal):
            emitter.take(signal)
            self.loaded[emitter.id] = self.loaded.pop(emitter.id)
        else:
            emitter = self._create([signal])
        if signal.duration < SETTLED_SECONDS and signal.twin_of is None:
            self._recent.append(signal)
        wants_review = emitter.unreviewed * REVIEW_SHARE >= len(emitter.members)
        may_be_hop = not emitter.hops and (len(emitter.members) < YOUNG or (wants_review and not emitter.grid))
        if may_be_hop and (hops := hops_up_to(signal, filter(self._may_be_hop, self._recent))):
            self._adopt_hops(self._move(hops, hopper_for(hops, self._each(self._hoppers)), hops=True))
        elif wants_review:
            self._review(emitter)

    def update(self, signal: Signal) -> None:
        """With what has since been measured of a long signal."""
        if (emitter := self.get(signal.emitter_id)) and (earlier := emitter.members.get(signal.id)):
            emitter.members[signal.id] = signal
            if emitter.hops:
                emitter.count_bursts(signal)
                self._changes.moved.append(signal)
            is_renamed = (signal.label, signal.system) != (earlier.label, earlier.system)
            if is_renamed or signal.duration > 1.1 * emitter.duration:
                self._refresh(emitter)

    def review_all(self) -> None:
        for emitter in list(self.loaded.values()):
            if emitter.unreviewed and emitter.id in self.loaded:
                self._review(emitter)

    def take_changes(self) -> Changes:
        changes, self._changes = self._changes, Changes()
        while len(self.loaded) > MOST_LOADED:
            del self.loaded[number := next(iter(self.loaded))]
            if not self._load:
                self._remove(number)
        return changes

    def _each(self, numbers: Iterable[int | None]) -> list[Emitter]:
        return list({emitter.id: emitter for emitter in map(self.get, list(numbers)) if emitter}.values())

    def _near(self, frequency: float, reach: float) -> list[Emitter]:
        first = bisect_left(self._by_frequency, (frequency - reach, -1))
        end = bisect_right(self._by_frequency, (frequency + reach, self._next_id))
        return self._each(number for _, number in self._by_frequency[first:end])

    def _place(self, number: int, frequency: float | None) -> None:
        self._unplace(number)
        self._places[number] = frequency
        if frequency is None:
            self._hoppers.add(number)
        else:
            insort(self._by_frequency, (frequency, number))

    def _unplace(self, number: int) -> None:
        self._hoppers.discard(number)
        if (frequency := self._places.pop(number, None)) is not None:
            del self._by_frequency[bisect_left(self._by_frequency, (frequency, number))]

    def _remove(self, number: int) -> None:
        self._unplace(number)
        self.loaded.pop(number, None)

    def _create(self, signals: list[Signal], hops: bool = False) -> Emitter:
        number, self._next_id = self._next_id, self._next_id + 1
        for signal in signals:
            signal.emitter_id, signal.bursts, signal.duty = number, 1, 1.0
        emitter = self.loaded[number] = self._changes.emitters[number] = Emitter(number, signals, hops, is_new=True)
        self._place(number, None if hops else emitter.frequency)
        return emitter

    def _refresh(self, emitter: Emitter) -> None:
        emitter.refresh()
        self._changes.emitters[emitter.id] = emitter
        self._place(emitter.id, None if emitter.hops else emitter.frequency)

    def _move(self, signals: list[Signal], target: Emitter | None, hops: bool = False) -> Emitter:
        """To `target`, or to a new emitter. One that is left with no signal is merged into it."""
        moving = [
            (signal, donor) for signal in signals if (donor := self.get(signal.emitter_id)) and donor is not target
        ]
        for signal, donor in moving:
            donor.members.pop(signal.id, None)
            donor.count -= signal.bursts
            if target:
                target.take(signal)
        target = target or self._create(signals, hops)
        self._changes.moved += [signal for signal, _ in moving]
        for donor in {donor.id: donor for _, donor in moving}.values():
            if donor.members:
                self._refresh(donor)
                continue
            self._remove(donor.id)
            self._merged_into[donor.id], self._changes.emitters[donor.id] = target.id, donor
            target.count, target.is_new = target.count + donor.count, target.is_new and donor.is_new
        self._refresh(target)
        return target

    def _share_out(self, groups: list[list[Signal]], owners: list[Emitter]) -> None:
        """Each group, the oldest first, to the free owner that has most of its signals, or to a new emitter."""
        free = {owner.id: owner for owner in owners}
        shares = []
        for group in sorted(groups, key=lambda group: min(signal.id for signal in group)):
            held = Counter(number for number, owner in free.items() for signal in group if signal.id in owner.members)
            shares.append((group, free.pop(held.most_common(1)[0][0]) if held else None))
        for group, owner in shares:
            self._move(group, owner and self.get(owner.id))

    def _may_be_hop(self, signal: Signal) -> bool:
        emitter = self.get(signal.emitter_id)
        return bool(emitter and not emitter.hops and not emitter.is_steady)

    def _adopt_hops(self, hopper: Emitter) -> None:
        """Those that came before it was known, or beyond the frequencies that it had used."""

        def is_stray(signal: Signal) -> bool:
            emitter = self.get(signal.emitter_id)
            is_alone = emitter and len(emitter.members) < FEWEST and not emitter.grid
            return bool((is_alone or hopper.is_due(signal.time)) and hopper.accepts(signal))

        while strays := list(filter(is_stray, filter(self._may_be_hop, self._recent))):
            self._move(strays, hopper)

    def _review(self, emitter: Emitter) -> None:
        self._refresh(emitter)
        if emitter.hops:
            self._review_hopper(emitter)
        elif groups := parts(emitter):
            self._share_out(groups, [emitter])
        elif found := channels_of_one(emitter, lambda: self._each(each.emitter_id for each in self._recent)):
            self._move([signal for each in found for signal in each.members.values()], None, hops=True)
        else:
            self._review_neighbours(emitter)
        emitter.unreviewed = 0

    def _review_hopper(self, hopper: Emitter) -> None:
        if not (beacons := beacons_in(hopper)):
            self._adopt_hops(hopper)
        for group in beacons:
            self._review_neighbours(self._move(group, None))

    def _review_neighbours(self, emitter: Emitter) -> None:
        near = self._near(emitter.frequency, emitter.bandwidth)
        for other in near:
            if other is emitter or not are_alike(emitter, other):
                continue
            older, younger = sorted([emitter, other], key=lambda each: each.id)
            if groups := trains([*older.members.values(), *younger.members.values()], depth=0):
                self._share_out(groups, [older, younger])
                return
            if are_one(older, younger):
                self._move(list(younger.members.values()), older)
                return
        for signal in list(emitter.members.values())[-RECONSIDERED:] if len(near) > 1 else []:
            if signal.second_emitter_id is None and signal.twin_of is None and len(emitter.members) > 1:
                self._reconsider(signal, emitter, near)

    def _reconsider(self, signal: Signal, emitter: Emitter, near: list[Emitter]) -> None:
        """A signal on a shared channel, now that more is known of those who share it."""
        if pair := joined_beacons(signal, near):
            first, second = pair
            self._move([signal], first)
            signal.duty, second.count = first.duration / signal.duration, second.count + 1
            signal.second_emitter_id, signal.second_duration = second.id, second.duration
            self._changes.moved.append(signal)
        elif (best := self.match(signal)) and best.surprise(signal) < emitter.surprise(signal) - FAR_LIKELIER:
            self._move([signal], best)
