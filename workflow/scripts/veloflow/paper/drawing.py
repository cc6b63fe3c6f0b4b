"""The figures by name. workflow/rules/paper_inputs.smk lists the files that each reads."""

from collections.abc import Callable, Iterator, Sequence

from veloflow.figures.style import style
from veloflow.files import PathLike
from veloflow.paper import deepvelo_drivers, deepvelo_supplement, deepvelo_velocity, vetra
from veloflow.paper.layout import Row, save
from veloflow.paper.sources import Dataset

type Rows = Callable[[Sequence[Dataset]], Iterator[Row]]


def _in_turn(rows: Callable[[Dataset], Iterator[Row]]) -> Rows:
    return lambda datasets: (row for data in datasets for row in rows(data))


FIGURES: dict[str, Rows] = {
    "deepvelo_2": _in_turn(deepvelo_velocity.figure_2),
    "deepvelo_3": _in_turn(deepvelo_velocity.figure_3),
    "deepvelo_3_simulation": _in_turn(deepvelo_velocity.figure_3_simulation),
    "deepvelo_4": _in_turn(deepvelo_drivers.figure_4),
    "deepvelo_5": _in_turn(deepvelo_drivers.figure_5),
    "deepvelo_6": _in_turn(deepvelo_velocity.figure_6),
    "deepvelo_7": deepvelo_drivers.figure_7,
    "deepvelo_s1": deepvelo_supplement.figure_s1,
    "deepvelo_s2": _in_turn(deepvelo_supplement.figure_s2),
    "deepvelo_s3": deepvelo_supplement.figure_s3,
    "deepvelo_s8": deepvelo_supplement.figure_s8,
    "deepvelo_s19_s27": _in_turn(deepvelo_supplement.figure_s19),
    "vetra_1": _in_turn(vetra.figure_1),
    "vetra_2": _in_turn(vetra.figure_2),
    "vetra_3": _in_turn(vetra.figure_3),
}


def draw(
    figure: str, datasets: Sequence[Dataset], images: Sequence[PathLike], tables: PathLike
) -> None:
    with style():
        save([*FIGURES[figure](datasets)], images, tables)
