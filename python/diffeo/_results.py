"""What the functions return. A field is computed when it is first read, and is None if it does not
apply to the kind of shape or the method."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from . import _core
    from ._collections import Shapes
    from ._models import FlowModel, MixtureModel, ShapeModel
    from ._values import Array

Indices: TypeAlias = NDArray[np.intp]
Table = dict[str, Any]


class Plot(str):
    """The text of an SVG, which a notebook shows."""

    def _repr_svg_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"Plot({len(self)} characters of SVG)"


class Plotted:
    _fields: _core.Fields | None = None

    def plot(self, path: str | os.PathLike[str] | None = None) -> Plot | None:
        """Returns the command's plot, or writes it: as .svg, .png for images, .html for motions."""
        if self._fields is None:
            raise RuntimeError("a copy or a pickle of a result has no plot; draw the original")
        if path is None:
            return Plot(self._fields.svg())
        self._fields.write_plot(os.fspath(path))
        return None

    def _repr_svg_(self) -> str | None:
        return self._fields.svg() if self._fields is not None and self._fields.has_plot() else None


def brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, np.ndarray):
        short = value.ndim == 1 and value.size <= 6
        return f"[{', '.join(map(brief, value.tolist()))}]" if short else f"<array {value.shape}>"
    return f"<list of {len(value)}>" if isinstance(value, list) and len(value) > 6 else repr(value)


class Field:
    """Fetches a value once, and leaves it in the instance, where it hides this descriptor."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, result: Result | None, owner: type) -> Any:
        if result is None:
            return self
        value = None if result._fields is None else result._fields.get(self.name)
        result.__dict__[self.name] = value
        return value


class Result(Plotted):
    """A subclass annotates its fields, and names those that its repr shows."""

    _shown: tuple[str, ...] = ()

    def __init__(self, fields: _core.Fields) -> None:
        self._fields = fields

    def __init_subclass__(cls, shown: str) -> None:
        cls._shown = tuple(shown.split())
        for name in cls.__annotations__:
            setattr(cls, name, Field(name))

    def __getstate__(self) -> dict[str, Any]:
        names = (name for name in dir(type(self)) if isinstance(getattr(type(self), name), Field))
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self._shown)
        shown = ", ".join(f"{name}={brief(value)}" for name, value in values if value is not None)
        return f"{type(self).__name__}({shown})"


class Alignment(Result, shown="distance initial_distance route reversed min_jacobian converged"):
    """How B matches A.

    distance, initial_distance: After the alignment and before it.
    aligned: B, placed and warped, at A's samples.
    warp: A Warp; for images and surfaces, B's (u, v) for each of A's nodes, as rows x columns x 2.
    rotation, scale, translation: A point p of B lies on A at scale * rotation @ p + translation.

    Curves and motions also have:
    arc: With `scale`, the distance as an angle on the unit sphere.
    phase_distance: How far the warp is from the identity, from 0 to pi / 2.
    route, exact: How the warp was found, and whether it is proven best.
    start, reversed, reflected: Where a closed B starts, and whether it runs backwards or mirrored.
    on_a, on_b: The stretches that were matched, in unit time.
    smoothing: The width for A and for B, in samples.

    Images and surfaces also have min_jacobian, overlap, inverted, correlation and affine, and the
    iterative methods loss, initial_loss, iterations, evaluations, converged and history.
    """

    distance: float
    initial_distance: float
    aligned: Any
    warp: Any
    rotation: Array
    scale: float
    translation: Array
    arc: float | None
    phase_distance: float | None
    route: str | None
    exact: bool | None
    start: float | None
    reversed: bool | None
    reflected: bool | None
    on_a: tuple[float, float] | None
    on_b: tuple[float, float] | None
    smoothing: tuple[float, float] | None
    min_jacobian: float | None
    overlap: float | None
    inverted: bool | None
    correlation: float | None
    affine: Array | None
    loss: float | None
    initial_loss: float | None
    iterations: int | None
    evaluations: int | None
    converged: bool | None
    history: Array | None


class Listing(Result, shown=""):
    """A result that can be indexed like the list in its first shown field."""

    def __len__(self) -> int:
        return len(getattr(self, self._shown[0]))

    def __getitem__(self, index: Any) -> Any:
        return getattr(self, self._shown[0])[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(getattr(self, self._shown[0]))


class Interpolation(Listing, shown="shapes path match"):
    """The `shapes` from A to B, the kind of `path`, and the `match` that it follows, if any."""

    shapes: list[Any]
    path: str
    match: Alignment | None

    def __repr__(self) -> str:
        return f"Interpolation({len(self)} shapes, path={self.path!r}, match={self.match!r})"


class Match(Result, shown="start end distance"):
    """A stretch from `start` to `end`, in samples of the whole, and its `alignment` to the part."""

    start: float
    end: float
    distance: float
    alignment: Alignment


class Matches(Listing, shown="matches"):
    """The `matches`, best first, and the command's `table` of them."""

    matches: list[Match]
    table: Table


class OfMany(Result, shown=""):
    """Of motions with different numbers of steps, only the part that they share is compared. Then
    `shared_frames` has the first and the last frame of each."""

    shared_frames: Array | None


class Mean(OfMany, shown="aligned variance iterations converged explained shared_frames"):
    """A Karcher mean.

    mean: A shape of the inputs' kind.
    aligned: The shapes, aligned to it. Curves form one array that counts them first.
    times, warps: A row of `warps` has a shape's time that matches each of the mean's `times`. Those
        of images and surfaces are a list, each as in an Alignment.
    distances, variance, matches, names: Of each shape to the mean, and their mean square.
    iterations, converged, history, penalty, band: How the search went, and what restrained it.
    model, scores, explained: With `components`, the ShapeModel, a row for each shape, and each
        component's part of the variance.
    """

    mean: Any
    aligned: Any
    times: Array | None
    warps: Any
    distances: Array
    variance: float
    matches: list[Alignment] | None
    names: list[str]
    iterations: int
    converged: bool
    history: Array
    penalty: float | None
    band: float | None
    model: ShapeModel | None
    scores: Array | None
    explained: Array | None


class Projection(Result, shown="scores distances"):
    """New shapes' `scores` on a model's components, and their `distances` to its mean."""

    scores: Array
    distances: Array
    table: Table


class Neighbours(Result, shown="indices leave_one_out_accuracy accuracy"):
    """A row of `indices` and `distances` for each query, the nearest first.

    If the references have labels, `labels` has each query's by its neighbours' vote. `alignments`
    counts the pairs that were aligned in full.
    """

    indices: Indices
    distances: Array
    labels: Any
    leave_one_out_accuracy: float | None
    accuracy: float | None
    alignments: int
    table: Table


class ShapeClusters(OfMany, shown="means silhouette iterations converged shared_frames"):
    """Each shape's entry of `clusters`, the largest first, their `means`, and the `distances` to
    their centres. If the count was chosen, `silhouettes` are those of 2, 3, ... clusters."""

    clusters: Indices
    means: Shapes
    distances: Array
    silhouette: float
    silhouettes: Array
    iterations: int
    converged: bool
    table: Table


class Effect(NamedTuple):
    """`size` is the part of the variance that lies between the groups."""

    p_value: float
    size: float


class Comparison(OfMany, shown="p_value effect_size groups shared_frames"):
    """A permutation test: as a whole, and of its `parts` amplitude, phase and level. `table` has
    each group's mean and its 95 % band."""

    p_value: float
    effect_size: float
    parts: dict[str, Effect]
    groups: list[str]
    table: Table


class Outliers(OfMany, shown="outliers median shared_frames"):
    """The positions of the `outliers` and of the `median`, and each shape's two depths."""

    outliers: Indices
    median: int
    amplitude_depth: Array
    phase_depth: Array
    table: Table


class Fit(Result, shown="model steps stopped validation_log_density gaussian_log_density"):
    """A trained `model`, and how the training went.

    The log-densities are the means over held-out samples, of the flow and of the Gaussian that it
    started as. `outliers` are rows so far from all others that they were left out.
    """

    model: FlowModel
    steps: int
    best_step: int
    stopped: str
    validation_log_density: float
    gaussian_log_density: float
    history: Table
    constant_columns: Indices
    rounding_steps: Array
    outliers: Indices


class Scores(Result, shown="log_density exact"):
    """Each row's `log_density` in nats and, unless that is `exact`, its `standard_error`."""

    log_density: Array
    standard_error: Array | None
    exact: bool
    table: Table


class SamplePath(Result, shown="samples"):
    """The `samples` along a path, one in each row, and their `log_density`."""

    samples: Array
    log_density: Array


class Assignment(Result, shown="names sizes"):
    """Each row's entry of `clusters`, its `probabilities` and its `log_density`.

    A cluster is a position in `names`, or -1 for noise and for a row that lacks a value.
    """

    clusters: Indices
    probabilities: Array
    log_density: Array
    names: list[str]
    sizes: Indices
    table: Table


class Clustering(Assignment, shown="model sizes start stopped"):
    """An Assignment of the samples, the `model` that made it, and how the fit went."""

    model: MixtureModel
    start: str
    stopped: str
    history: Array
    outliers: Indices
