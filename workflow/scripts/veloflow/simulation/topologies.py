"""The shapes of simulated populations, as cell types that lead from one gene state to another."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

OFF, ON = 0.06, 2.0


@dataclass(frozen=True)
class State:
    """Each gene's transcription and decay, as multiples of its base rates."""

    transcription: np.ndarray
    decay: np.ndarray


@dataclass(frozen=True)
class Stage:
    """A cell type. Its genes switch from `start` to `end`, each at a moment of its own."""

    name: str
    start: State
    end: State
    after: tuple[str, ...] = ()
    lineage: str = "trunk"


class Designer:
    def __init__(self, rng: np.random.Generator, genes: int) -> None:
        self.rng, self.genes = rng, genes

    def pick(self, share: float) -> np.ndarray:
        return self.rng.random(self.genes) < share

    def origin(self) -> State:
        return State(np.where(self.pick(0.45), ON, OFF), np.ones(self.genes))

    def switched(self, state: State, share: float = 0.2) -> State:
        flipped = np.where(state.transcription > 1, OFF, ON)
        decay = np.where(self.pick(0.05), self.rng.choice([0.4, 2.5], self.genes), state.decay)
        return State(np.where(self.pick(share), flipped, state.transcription), decay)

    def then(self, source: Stage, name: str, lineage: str = "trunk") -> Stage:
        return Stage(name, source.end, self.switched(source.end), (source.name,), lineage)

    def root(self, name: str, lineage: str = "trunk") -> Stage:
        start = self.origin()
        return Stage(name, start, self.switched(start), (), lineage)

    def fate(self, source: Stage, name: str) -> list[Stage]:
        early = self.then(source, f"{name} early", name)
        return [early, self.then(early, f"{name} late", name)]


def tree(design: Designer, lineages: int) -> list[Stage]:
    stem = design.root("stem")
    stages = [stem, progenitor := design.then(stem, "progenitor")]
    return stages + [s for n in range(lineages) for s in design.fate(progenitor, f"fate{n + 1}")]


def unconnected(design: Designer, lineages: int) -> list[Stage]:
    stages = []
    for name in (f"fate{n + 1}" for n in range(lineages)):
        stem = design.root(f"{name} stem", name)
        stages += [stem, *design.fate(stem, name)]
    return stages


def converging(design: Designer, lineages: int) -> list[Stage]:
    meeting, stages = design.origin(), []
    for name in (f"source{n + 1}" for n in range(lineages)):
        midway = design.switched(meeting)
        stages += [
            Stage(f"{name} early", design.switched(midway), midway, (), name),
            Stage(f"{name} late", midway, meeting, (f"{name} early",), name),
        ]
    sources = tuple(stage.name for stage in stages[1::2])
    merged = Stage("merged", meeting, design.switched(meeting), sources)
    return [*stages, merged, design.then(merged, "mature")]


def cycle(design: Designer, lineages: int) -> list[Stage]:
    base, cycling = design.origin(), design.pick(0.5)
    peak = design.rng.integers(4, size=design.genes)
    states = [
        State(np.where(cycling, np.where(peak == n, ON, OFF), base.transcription), base.decay)
        for n in range(4)
    ]
    return [
        Stage(f"phase{n + 1}", states[n - 1], states[n], (f"phase{(n - 1) % 4 + 1}",), "loop")
        for n in range(4)
    ]


def loop_with_exit(design: Designer, lineages: int) -> list[Stage]:
    loop = cycle(design, 1)
    return loop + design.fate(loop[-1], "fate1")


def resting(design: Designer, lineages: int) -> list[Stage]:
    stages, base = [], design.origin()
    for name in (f"resting{n + 1}" for n in range(lineages)):
        spread = design.rng.lognormal(0, 0.4, (2, design.genes))
        level = design.switched(base).transcription * spread[0]
        state = State(level, np.where(design.pick(0.3), spread[1], 1.0))
        stages.append(Stage(name, state, state, (), name))
    return stages


def resting_and_moving(design: Designer, lineages: int) -> list[Stage]:
    return tree(design, 1) + resting(design, lineages)


def burst(design: Designer, lineages: int) -> list[Stage]:
    """As in erythroid cells: genes that are on already speed up at the very end."""
    *stages, last = tree(design, 1)
    bursting = (last.start.transcription > 1) & design.pick(0.3)
    end = State(np.where(bursting, 6 * ON, last.end.transcription), last.end.decay)
    return [*stages, Stage(last.name, last.start, end, last.after, last.lineage)]


def rising_decay(design: Designer, lineages: int) -> list[Stage]:
    """A quarter of the genes decay ever faster along one lineage."""
    growth = np.where(design.pick(0.25), 1.6, 1.0)

    def aged(state: State, stage: int) -> State:
        return State(state.transcription, state.decay * growth**stage)

    return [
        Stage(s.name, aged(s.start, n), aged(s.end, n + 1), s.after, s.lineage)
        for n, s in enumerate(tree(design, 1))
    ]


TOPOLOGIES: dict[str, Callable[[Designer, int], list[Stage]]] = {
    shape.__name__: shape
    for shape in (
        tree,
        unconnected,
        converging,
        cycle,
        loop_with_exit,
        resting,
        resting_and_moving,
        burst,
        rising_decay,
    )
}
