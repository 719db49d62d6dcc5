"""What all estimators share."""

import functools
import inspect
import warnings
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, Self, overload

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError
lazy from matplotlib.axes import Axes
lazy from sklearn.metrics import r2_score

from planish import _containers, _input, _options
from planish._core import core
from planish._progress import Progress
from planish._training_data import TrainingData
from planish._types import Data, Floats
from planish.estimators import storage
from planish.estimators.noise import Noise
from planish.estimators.selection import IS_FORECASTING, EdgeWarning, Selection
from planish.estimators.summary import summarize
lazy from planish import plot

CRITERIA: dict[str, core.Criterion] = {
    name: getattr(core.Criterion, name) for name in ("auto", "loo", "gcv", "aicc", "reml")
}
KERNELS = core.Kernel.__members__
ERRORS = core.Errors.__members__
INTERVAL_KINDS = core.IntervalKind.__members__


def response_vector(estimator: object, y: Data) -> Floats:
    """Give y as floats, with the messages that scikit-learn expects."""
    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None")
    values = _input.numbers("y", y)
    if values.ndim == 2 and values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected; it is flattened."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
    return np.ascontiguousarray(values) if values.ndim == 1 else _input.vector("y", values)


def r_squared(estimator: Any, X: Data, y: Data, sample_weight: Data) -> float:
    """Give R² over the rows where neither X nor y is missing."""
    _containers.check_alignment(X=X, y=y, sample_weight=sample_weight)
    predicted, actual = estimator.predict(X), _input.vector("y", y)
    if predicted.ndim > 1:
        raise ValueError("score needs one curve; for quantiles, use sklearn's mean_pinball_loss")
    if len(actual) != len(predicted):
        raise _options.refusal("y", f"of the same length as X, {len(predicted)}", len(actual))
    known = ~np.isnan(actual + predicted)
    weights = _input.weights("sample_weight", sample_weight, len(actual))
    kept = None if weights is None else weights[known]
    return float(r2_score(actual[known], predicted[known], sample_weight=kept))


class Smoother[ModelT: core.Model](RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A regressor on a fitted model of the core. Subclasses turn their options into that model."""

    n_jobs: int | None
    criterion: str
    errors: str
    selection_: Selection | None

    #: The smoothing parameters. A search's curve runs over the first that is not fixed.
    _smoothing: ClassVar[tuple[str, ...]]
    #: The fitted attributes that tell of the training, which loading a pickle does not repeat
    _training: ClassVar[tuple[str, ...]] = ()

    @property
    def _one_predictor_only(self) -> bool:
        return False

    @abstractmethod
    def _core_options(self, axes: tuple[_input.Axis, ...]) -> Any:
        """Check the types of the options, and give them as the core takes them."""

    @abstractmethod
    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> ModelT:
        """Fit with those options."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None, score_weight: Data = None) -> Self:
        """Fit the model, choosing its smoothing unless that is fixed.

        Parameters
        ----------
        X : array-like of shape (n,) or (n, p)
            Numbers or dates. The unit of dates is one day.
        y : array-like of shape (n,)
            A row with a missing y is left out of the fit and still gets a fitted value.
        sample_weight : array-like of shape (n,), optional
            Precision weights. A row with weight zero is left out.
        score_weight : array-like of shape (n,), optional
            The weight of each row's error in the criterion; ``sample_weight`` by default.

        Examples
        --------
        >>> import planish
        >>> planish.Loess(degree=1).fit([0, 1, 2, 3, 4, 5], [1, 3, None, 7, 9, 11]).fitted_
        array([ 1.,  3.,  5.,  7.,  9., 11.])
        """
        _containers.check_alignment(
            X=X, y=y, sample_weight=sample_weight, score_weight=score_weight
        )
        x, axes = _input.predictors("X", X)
        response = response_vector(self, y)
        with Progress(f"Fitting {type(self).__name__}") as progress:
            call = core.FitCall(
                x,
                response,
                _input.weights("sample_weight", sample_weight, len(response)),
                _input.weights("score_weight", score_weight, len(response)),
                self._threads,
                progress,
            )
            model = self._fit_core(call, axes)
        # Only now, so that a failed or interrupted fit leaves the earlier one whole.
        self._adopt(model, axes)
        self._fit_params = {name: getattr(self, name) for name in self._parameter_names()}
        self._record_names(X, y)
        self._record_selection(model.selection)
        return self

    @classmethod
    def _own_class(cls) -> Any:
        """Give planish's estimator, since a subclass of it may take other parameters."""
        return next(kind for kind in cls.__mro__ if "_fit_core" in vars(kind))

    @classmethod
    @functools.cache
    def _parameter_names(cls) -> tuple[str, ...]:
        return tuple(inspect.signature(cls._own_class()).parameters)

    def _adopt(self, model: ModelT, axes: tuple[_input.Axis, ...]) -> None:
        self._fitted_model = model
        self._axes = axes
        self.n_features_in_ = len(axes)
        self.n_missing_ = model.rows_left_out
        for name in self._smoothing:
            setattr(self, f"{name}_", getattr(model, name))

    def _record_names(self, X: Data, y: Data) -> None:
        names = _containers.column_names(X)
        if names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(names, dtype=object)
        if self.n_features_in_ == 1:
            self._x_names = names or [str(getattr(X, "name", None) or "x")]
        else:
            self._x_names = names or [f"x{i}" for i in range(self.n_features_in_)]
        self._y_name = str(getattr(y, "name", None) or "y")

    def _record_selection(self, found: core.Selection | None) -> None:
        self.selection_ = None
        if found is None:
            return
        given = {name: getattr(self, name) for name in self._smoothing}
        open_ones = [name for name, value in given.items() if _options.is_searched(value)]
        self.selection_ = Selection._from_core((open_ones or self._smoothing)[0], found)
        for name in open_ones:
            if _options.is_auto(given[name]):
                continue
            listed = [self._candidate(name, value, self._axes) for value in given[name]]
            chosen = getattr(self, f"{name}_")
            if min(listed) < max(listed) and not min(listed) < chosen < max(listed):
                warnings.warn(
                    f"the best {name}, {chosen:.6g}, is at an end of the candidates; "
                    f"extend the list or use {name}='auto'",
                    EdgeWarning,
                    stacklevel=3,
                )

    def _candidate(self, name: str, value: object, axes: tuple[_input.Axis, ...]) -> float:
        is_distance = name in ("bandwidth", "spread")
        return _input.distance(name, value, axes) if is_distance else _options.number(name, value)

    def _distances(self, name: str, axes: tuple[_input.Axis, ...]) -> float | list[float] | None:
        convert = functools.partial(_input.distance, axes=axes)
        return _options.smoothing(name, getattr(self, name), convert)

    @property
    def _threads(self) -> int:
        return _options.threads(self.n_jobs)

    @property
    def _criterion(self) -> core.Criterion:
        if IS_FORECASTING.get() and _options.is_auto(self.criterion):
            return core.Criterion.predictive
        return _options.choice("criterion", self.criterion, CRITERIA)

    @property
    def _errors(self) -> core.Errors:
        return _options.choice("errors", self.errors, ERRORS)

    @property
    def _model(self) -> ModelT:
        try:
            return self._fitted_model
        except AttributeError:
            message = f"This {type(self).__name__} is not fitted yet; call fit first."
            raise NotFittedError(message) from None

    def _with_model(self, model: Any) -> Self:
        """Give a copy that has another model, which no later fit of this estimator changes."""
        copy = object.__new__(type(self))
        copy.__dict__ = {**self.__dict__, "_fitted_model": model}
        return copy

    def _chosen(self) -> dict[str, Any]:
        """Give what fixes the fitted model besides its data, as plain values and arrays."""
        return self.smoothing_

    def _rebuild(
        self, call: core.FitCall, params: dict[str, Any], chosen: dict[str, Any]
    ) -> ModelT:
        """Make the same model again, without any search."""
        fixed: Self = self._own_class()(**{**params, **chosen})
        return fixed._fit_core(call, self._axes)

    def __getstate__(self) -> dict[str, Any]:
        return storage.state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        storage.restore(self, state)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        # Declared as scikit-learn's own IsotonicRegression does; a single column works too.
        tags.input_tags.one_d_array = self._one_predictor_only
        tags.input_tags.two_d_array = not self._one_predictor_only
        return tags

    def _queries(self, X: Data) -> Floats:
        self._model  # noqa: B018 - raises unless fitted
        names = _containers.column_names(X)
        fitted_names = names and list(self.__dict__.get("feature_names_in_", ()))
        if fitted_names and names != fitted_names:
            raise ValueError(
                "The feature names should match those that were passed during fit, in the same "
                f"order: X must have the columns {fitted_names}; got {names}"
            )
        try:
            return _input.queries("X", X, self._axes)
        except _input.WidthError as error:
            raise ValueError(
                f"X has {error.columns} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Reshape your data to one row a point."
            ) from None

    @overload
    def predict(self, X: Data, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Data, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    @overload
    def predict(self, X: Data, return_std: bool) -> Floats | tuple[Floats, Floats]: ...
    def predict(self, X: Data, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Evaluate the fit anywhere, outside the data too. A missing x gives NaN.

        One number or date is one point. With ``return_std``, also return the standard errors.

        Examples
        --------
        >>> import planish
        >>> planish.Loess(degree=1).fit(range(8), range(8)).predict([2.5, 20])
        array([ 2.5, 20. ])
        """
        queries = self._queries(X)
        if _options.flag("return_std", return_std):
            return self._model.estimate(queries, self._threads)
        return self._model.predict(queries, self._threads)

    def predict_interval(
        self, X: Data, level: float = 0.95, kind: str = "confidence", *, derivative: int = 0
    ) -> tuple[Floats, Floats]:
        """Give the lower and upper ends of an interval at each point.

        Under ``errors="auto"`` it allows for the noise that `noise_` reports, and for bias.

        Parameters
        ----------
        X : array-like
            The points.
        level : float
            The coverage, between 0 and 1.
        kind : {"confidence", "prediction", "simultaneous"}
            For the curve at each point, a new row of weight one, or the whole curve at once.
        derivative : int
            The order of a derivative to give the interval for, on one predictor.

        Examples
        --------
        >>> import planish
        >>> model = planish.Loess(span=1, degree=1).fit(range(8), [0, 2, 1, 4, 3, 6, 5, 8])
        >>> [end.round(1) for end in model.predict_interval([3.5])]
        [array([2.1]), array([4.9])]
        """
        queries, coverage = self._queries(X), _options.number("level", level)
        what = _options.choice("kind", kind, INTERVAL_KINDS)
        order = _options.at_least("derivative", derivative, 0)
        return self._model.interval(queries, coverage, what, order, self._threads)

    @overload
    def derivative(self, X: Data, order: int = 1, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def derivative(
        self, X: Data, order: int = 1, *, return_std: Literal[True]
    ) -> tuple[Floats, Floats]: ...
    @overload
    def derivative(
        self, X: Data, order: int, return_std: bool
    ) -> Floats | tuple[Floats, Floats]: ...
    def derivative(
        self, X: Data, order: int = 1, return_std: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """Give a derivative in the units of X, per day for dates.

        A local model gives that of its local polynomial. With several predictors, order 1 gives
        the gradient, of shape ``(n, p)``. With ``return_std``, also return the standard errors,
        which under ``errors="auto"`` include the bias.

        Examples
        --------
        >>> import planish
        >>> planish.Loess().fit(range(9), [i * i for i in range(9)]).derivative([1, 4])
        array([2., 8.])
        """
        arguments = self._queries(X), _options.whole("order", order), self._threads
        columns = 0 if self.n_features_in_ == 1 else slice(None)
        if _options.flag("return_std", return_std):
            values, errors = self._model.estimate_derivative(*arguments)
            return values[:, columns], errors[:, columns]
        return self._model.derivative(*arguments)[:, columns]

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """Give R² over the rows where neither X nor y is missing.

        Examples
        --------
        >>> import planish
        >>> round(planish.Loess().fit(range(9), range(9)).score([1, 2, 3], [1, None, 3]), 6)
        1.0
        """
        return r_squared(self, X, y, sample_weight)

    def summary(self) -> str:
        """Describe the fit: its smoothing, the rows it used, and how well it does.

        Examples
        --------
        >>> import planish
        >>> print(planish.Loess(degree=1).fit(range(9), [3, 1, 4, 1, 5, 9, None, 6, 5]).summary())
        Loess(degree=1)
          span               0.75, as given
          rows               8 used, 1 left out
          df                 3.367
          sigma              2.037
          noise              independent, of one size
          R²                 0.6399
          leave-one-out MSE  5.877
        """
        return summarize(self)

    def plot(
        self,
        *,
        level: float | None = 0.95,
        kind: str = "confidence",
        derivative: int = 0,
        color: Any = None,
        label: str | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the data, the curve and its band, as `planish.plot.fit` does.

        Examples
        --------
        >>> import planish
        >>> planish.Loess().fit(range(9), [3, 1, 4, 1, 5, 9, 2, 6, 5]).plot().get_title("left")
        'Loess, span 0.75'
        """
        return plot.fit(
            self, level=level, kind=kind, derivative=derivative, color=color, label=label, ax=ax
        )

    @property
    def data_(self) -> TrainingData:
        """The input rows as floats, with their names.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).data_.y
        array([0., 4., 8.])
        """
        model = self._model
        weights = model.sample_weight if len(model.sample_weight) else None
        return TrainingData(model.x, model.y, weights, self._axes, self._x_names, self._y_name)

    @property
    def smoothing_(self) -> dict[str, float]:
        """The smoothing parameters in use, by name.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).smoothing_
        {'k': 2}
        """
        return {name: getattr(self._model, name) for name in self._smoothing}

    @property
    def fitted_(self) -> Floats:
        """The fit at each input row, in input order.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).fitted_
        array([2., 2., 6.])
        """
        return self._model.diagnostics(self._threads).fitted.copy()

    @property
    def residuals_(self) -> Floats:
        """Each input row's y less its fit.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).residuals_
        array([-2.,  2.,  2.])
        """
        # A list of quantiles has a column of fitted values each.
        return (self._model.y - self._model.diagnostics(self._threads).fitted.T).T

    @property
    def loo_residuals_(self) -> Floats:
        """Each input row's y less the fit without that row.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).loo_residuals_
        array([-6.,  0.,  6.])
        """
        return self._model.diagnostics(self._threads).loo_residuals.copy()

    @property
    def leverage_(self) -> Floats:
        """The diagonal of the smoother matrix; zero for rows that were left out.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).leverage_
        array([0.5, 0.5, 0.5])
        """
        return self._model.diagnostics(self._threads).leverage.copy()

    @property
    def df_(self) -> float:
        """The trace of the smoother matrix.

        Examples
        --------
        >>> import planish
        >>> planish.KNNRegression(2).fit([0, 1, 3], [0, 4, 8]).df_
        1.5
        """
        known = getattr(self._model, "df", None)  # Compact copies and additive fits keep theirs.
        return float(known or self._model.diagnostics(self._threads).leverage.sum())

    @property
    def noise_(self) -> Noise:
        """How the noise is correlated, and its size at any x.

        Examples
        --------
        >>> import numpy as np, planish
        >>> y = np.convolve(np.random.default_rng(0).normal(size=2000), [1, 1], "same")
        >>> round(planish.Loess().fit(range(2000), y).noise_.correlation, 1)
        0.5
        """
        found = self._model.noise_structure(self._threads)
        frozen = self._with_model(self._model)
        unit = "" if self._axes[0].kind == "numbers" else " days"
        return Noise(
            found.correlation, found.size_varies, found.period or None, frozen._noise_sd, unit
        )

    def _noise_sd(self, X: Data) -> Floats:
        return self._model.noise_sd(self._queries(X), self._threads)

    @property
    def sigma_(self) -> float:
        """The residual standard deviation of a row of weight one; NaN if the fit interpolates.

        Examples
        --------
        >>> import planish
        >>> round(planish.KNNRegression(3).fit([0, 1, 3], [0, 4, 8]).sigma_, 6)
        4.0
        """
        return self._model.noise(self._threads)[0]
