from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from planish._types import Floats

type _Smoothing = float | list[float] | None

class _Bound(type): ...

class _Object(metaclass=_Bound):
    def __init__(self, *args: object, **kwargs: object) -> None: ...

class _Enum(metaclass=_Bound):
    __members__: ClassVar[dict[str, Self]]
    def __init__(self, value: int) -> None: ...
    def __index__(self) -> int: ...
    def __int__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class Kernel(_Enum):
    tricube: ClassVar[Kernel]
    epanechnikov: ClassVar[Kernel]
    biweight: ClassVar[Kernel]
    triangular: ClassVar[Kernel]
    uniform: ClassVar[Kernel]
    gaussian: ClassVar[Kernel]
    spline: ClassVar[Kernel]

class Criterion(_Enum):
    auto: ClassVar[Criterion]
    loo: ClassVar[Criterion]
    gcv: ClassVar[Criterion]
    aicc: ClassVar[Criterion]
    reml: ClassVar[Criterion]
    predictive: ClassVar[Criterion]
    cp: ClassVar[Criterion]

class Errors(_Enum):
    auto: ClassVar[Errors]
    independent: ClassVar[Errors]

class RankWeights(_Enum):
    uniform: ClassVar[RankWeights]
    linear: ClassVar[RankWeights]
    quadratic: ClassVar[RankWeights]

class Solver(_Enum):
    direct: ClassVar[Solver]
    gradient: ClassVar[Solver]

class Surface(_Enum):
    exact: ClassVar[Surface]
    interpolate: ClassVar[Surface]

class IntervalKind(_Enum):
    confidence: ClassVar[IntervalKind]
    prediction: ClassVar[IntervalKind]
    simultaneous: ClassVar[IntervalKind]

class LoessOptions(_Object):
    span: _Smoothing
    degree: int | None
    robust_iterations: int
    kernel: Kernel
    neighbors: int | None
    surface: Surface
    scale: bool
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        span: _Smoothing = ...,
        degree: int | None = ...,
        robust_iterations: int = ...,
        kernel: Kernel = ...,
        neighbors: int | None = ...,
        surface: Surface = ...,
        scale: bool = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class LowessOptions(_Object):
    span: float
    degree: int
    robust_iterations: int | None
    neighbors: int | None
    weights: Floats
    at: Floats | None
    def __init__(
        self,
        *,
        span: float = ...,
        degree: int = ...,
        robust_iterations: int | None = ...,
        neighbors: int | None = ...,
        weights: Floats = ...,
        at: Floats | None = ...,
    ) -> None: ...

class KernelOptions(_Object):
    bandwidth: _Smoothing
    kernel: Kernel
    degree: int
    scale: bool
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        bandwidth: _Smoothing = ...,
        kernel: Kernel = ...,
        degree: int = ...,
        scale: bool = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class KNNOptions(_Object):
    k: _Smoothing
    weights: RankWeights
    scale: bool
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        k: _Smoothing = ...,
        weights: RankWeights = ...,
        scale: bool = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class SmoothingSplineOptions(_Object):
    lam: _Smoothing
    df: float | None
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        lam: _Smoothing = ...,
        df: float | None = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class PenalizedSplineOptions(_Object):
    lam: _Smoothing
    df: float | None
    n_basis: int | None
    degree: int
    penalty_order: int
    criterion: Criterion
    errors: Errors
    knots: list[float]
    def __init__(
        self,
        *,
        lam: _Smoothing = ...,
        df: float | None = ...,
        n_basis: int | None = ...,
        degree: int = ...,
        penalty_order: int = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
        knots: list[float] = ...,
    ) -> None: ...

class RBFOptions(_Object):
    n_centers: int | None
    spread: _Smoothing
    ridge: _Smoothing
    solver: Solver
    train_units: bool
    max_iter: int
    tol: float
    seed: int
    scale: bool
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        n_centers: int | None = ...,
        spread: _Smoothing = ...,
        ridge: _Smoothing = ...,
        solver: Solver = ...,
        train_units: bool = ...,
        max_iter: int = ...,
        tol: float = ...,
        seed: int = ...,
        scale: bool = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class ExactRBFOptions(_Object):
    spread: _Smoothing
    ridge: _Smoothing
    scale: bool
    criterion: Criterion
    errors: Errors
    def __init__(
        self,
        *,
        spread: _Smoothing = ...,
        ridge: _Smoothing = ...,
        scale: bool = ...,
        criterion: Criterion = ...,
        errors: Errors = ...,
    ) -> None: ...

class FitCall(_Object):
    @property
    def x(self) -> Floats: ...
    @property
    def y(self) -> Floats: ...
    @property
    def sample_weight(self) -> Floats: ...
    def __init__(
        self,
        x: Floats,
        y: Floats,
        sample_weight: Floats | None,
        score_weight: Floats | None,
        threads: int,
        progress: object,
    ) -> None: ...

class Selection(_Object):
    @property
    def criterion(self) -> Criterion: ...
    @property
    def automatic(self) -> bool: ...
    @property
    def copies(self) -> float: ...
    @property
    def noiseless(self) -> bool: ...
    @property
    def correlation(self) -> float: ...
    @property
    def values(self) -> list[float]: ...
    @property
    def scores(self) -> list[float]: ...
    @property
    def exact(self) -> list[bool]: ...
    @property
    def best_value(self) -> float: ...
    @property
    def best_score(self) -> float: ...
    @property
    def at_edge(self) -> bool: ...

class NoiseStructure(_Object):
    @property
    def correlation(self) -> float: ...
    @property
    def size_varies(self) -> bool: ...
    @property
    def period(self) -> float: ...

class Diagnostics(_Object):
    @property
    def fitted(self) -> Floats: ...
    @property
    def leverage(self) -> Floats: ...
    @property
    def loo_residuals(self) -> Floats: ...

class Model(_Object):
    def predict(self, x: Floats, threads: int) -> Floats: ...
    def estimate(self, x: Floats, threads: int) -> tuple[Floats, Floats]: ...
    def interval(
        self, x: Floats, level: float, kind: IntervalKind, derivative: int, threads: int
    ) -> tuple[Floats, Floats]: ...
    def derivative(self, x: Floats, order: int, threads: int) -> Floats: ...
    def estimate_derivative(self, x: Floats, order: int, threads: int) -> tuple[Floats, Floats]: ...
    def noise_structure(self, threads: int) -> NoiseStructure: ...
    def noise_sd(self, x: Floats, threads: int) -> Floats: ...
    def diagnostics(self, threads: int) -> Diagnostics: ...
    def noise(self, threads: int) -> tuple[float, float]: ...
    @property
    def selection(self) -> Selection | None: ...
    @property
    def rows_left_out(self) -> int: ...
    @property
    def x(self) -> Floats: ...
    @property
    def y(self) -> Floats: ...
    @property
    def sample_weight(self) -> Floats: ...

class Loess(Model):
    def __init__(self, call: FitCall, options: LoessOptions) -> None: ...
    @property
    def span(self) -> float: ...
    @property
    def degree(self) -> int: ...
    def window(self, x: float, points: Floats) -> tuple[float, Floats]: ...
    def robustness_weights(self) -> Floats: ...

class KernelRegression(Model):
    def __init__(self, call: FitCall, options: KernelOptions) -> None: ...
    @property
    def bandwidth(self) -> float: ...

class KNNRegression(Model):
    def __init__(self, call: FitCall, options: KNNOptions) -> None: ...
    @property
    def k(self) -> int: ...

class Spline(Model):
    @property
    def lam(self) -> float: ...
    def pieces(self) -> tuple[Floats, Floats]: ...

class SmoothingSpline(Spline):
    def __init__(self, call: FitCall, options: SmoothingSplineOptions) -> None: ...

class PenalizedSpline(Spline):
    def __init__(self, call: FitCall, options: PenalizedSplineOptions) -> None: ...
    @property
    def n_basis(self) -> int: ...
    @property
    def uneven_knots(self) -> list[float]: ...

class RBFModel(Model):
    @property
    def spread(self) -> float: ...
    @property
    def ridge(self) -> float: ...
    def units(self) -> tuple[Floats, Floats, Floats, float]: ...

class RBFNetwork(RBFModel):
    def scales(self) -> Floats: ...
    def precision_factor(self) -> Floats: ...
    def __init__(self, call: FitCall, options: RBFOptions) -> None: ...
    @staticmethod
    def restore(
        call: FitCall,
        options: RBFOptions,
        centers: Floats,
        spreads: Floats,
        coefficients: Floats,
        intercept: float,
    ) -> RBFNetwork: ...
    @property
    def loss_curve(self) -> list[float]: ...
    @property
    def converged(self) -> bool: ...

class ExactRBFNetwork(RBFModel):
    def __init__(self, call: FitCall, options: ExactRBFOptions) -> None: ...

def lowess(x: Floats, y: Floats, options: LowessOptions, threads: int) -> Floats: ...
def csv_rows(columns: Sequence[np.ndarray[Any, Any]], in_utc: Sequence[bool]) -> bytes: ...
def field_counts(text: bytes, sep: str) -> np.ndarray[Any, np.dtype[np.int32]]: ...
def thread_count(requested: int) -> int: ...

class Family(_Enum):
    gaussian: ClassVar[Family]
    binomial: ClassVar[Family]
    poisson: ClassVar[Family]
    negative_binomial: ClassVar[Family]
    gamma: ClassVar[Family]

class TermKind(_Enum):
    auto: ClassVar[TermKind]
    smooth: ClassVar[TermKind]
    surface: ClassVar[TermKind]
    linear: ClassVar[TermKind]
    factor: ClassVar[TermKind]
    random_effect: ClassVar[TermKind]

class Shape(_Object):
    slope: int
    curvature: int
    def __init__(self, *, slope: int = ..., curvature: int = ...) -> None: ...

class Term(_Object):
    kind: TermKind
    column: int
    second_column: int
    by: int | None
    period: float | None
    shape: Shape
    n_basis: int | None
    lam: float | None
    degree: int
    penalty_order: int
    shrink: bool | None
    def __init__(
        self,
        *,
        kind: TermKind = ...,
        column: int = ...,
        second_column: int = ...,
        by: int | None = ...,
        period: float | None = ...,
        shape: Shape = ...,
        n_basis: int | None = ...,
        lam: float | None = ...,
        degree: int = ...,
        penalty_order: int = ...,
        shrink: bool | None = ...,
    ) -> None: ...

class AdditiveOptions(_Object):
    terms: list[Term]
    family: Family
    quantile: float | None
    criterion: Criterion
    time: int | None
    errors: Errors
    def __init__(
        self,
        *,
        terms: list[Term] = ...,
        family: Family = ...,
        quantile: float | None = ...,
        criterion: Criterion = ...,
        time: int | None = ...,
        errors: Errors = ...,
    ) -> None: ...

class TermSummary(_Object):
    @property
    def term(self) -> Term: ...
    @property
    def df(self) -> float: ...
    @property
    def lam(self) -> float: ...
    @property
    def p_value(self) -> float: ...

class AdditiveSummary(_Object):
    @property
    def quantile(self) -> float | None: ...
    @property
    def rows(self) -> float: ...
    @property
    def df(self) -> float: ...
    @property
    def intercept(self) -> float: ...
    @property
    def dispersion(self) -> float: ...
    @property
    def theta(self) -> float: ...
    @property
    def deviance(self) -> float: ...
    @property
    def null_deviance(self) -> float: ...
    @property
    def aic(self) -> float: ...
    @property
    def error_dof(self) -> float: ...
    @property
    def correlation(self) -> float: ...
    @property
    def size_varies(self) -> bool: ...
    @property
    def converged(self) -> bool: ...

class AdditiveModel(_Object):
    def __init__(self, call: FitCall, options: AdditiveOptions, offset: Floats | None) -> None: ...
    def store(self) -> dict[str, Floats]: ...
    @staticmethod
    def restore(stored: dict[str, Floats]) -> AdditiveModel: ...
    def predict(self, x: Floats, offset: Floats | None, threads: int) -> Floats: ...
    def row_variance(self, x: Floats, offset: Floats | None, threads: int) -> Floats: ...
    def estimate(self, x: Floats, offset: Floats | None, threads: int) -> tuple[Floats, Floats]: ...
    def interval(
        self, x: Floats, level: float, kind: IntervalKind, offset: Floats | None, threads: int
    ) -> tuple[Floats, Floats]: ...
    def estimate_term(
        self, x: Floats, term: int, derivative: int, along_second: bool, threads: int
    ) -> tuple[Floats, Floats]: ...
    def diagnostics(self, call: FitCall, offset: Floats | None) -> Diagnostics: ...
    def critical_value(self, level: float, kind: IntervalKind, derivative: int) -> float: ...
    def knots(self, term: int) -> list[float]: ...
    @property
    def summary(self) -> AdditiveSummary: ...
    @property
    def terms(self) -> list[TermSummary]: ...

def uncrossed_columns(predictions: Floats, shape: Shape) -> np.ndarray[Any, np.dtype[np.intc]]: ...

type _Shortfalls = list[tuple[int, int, str]]

def smooth(
    x: Floats,
    y: Floats,
    method: _Object,
    groups: np.ndarray[Any, np.dtype[np.int32]] | None,
    weights: Floats | None,
    at: Floats | None,
    level: float | None,
    causal: bool,
    threads: int,
    progress: object,
) -> tuple[Floats, Floats, Floats, _Shortfalls]: ...
def stl(
    y: Floats,
    seasons: list[tuple[int, int | None, bool]],
    trend: int | None,
    low_pass: int | None,
    robust: bool,
    threads: int,
) -> tuple[Floats, list[Floats], _Shortfalls]: ...

class Stream(_Object):
    def __init__(self, method: _Object, state: Floats | None) -> None: ...
    def push(self, x: float, y: float) -> float: ...
    def update(self, x: Floats, y: Floats, weights: Floats | None, threads: int) -> Floats: ...
    def state(self) -> Floats: ...
