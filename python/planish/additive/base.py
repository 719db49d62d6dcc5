"""What the additive regressor and classifier share."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from planish import _containers, _input, _options
from planish._core import core
from planish._progress import Progress
from planish._types import Data, Floats
from planish.additive import report, storage
from planish.additive.columns import Rows, Slot, Table, drop_unused_levels
from planish.additive.fits import Fits, Pair
from planish.additive.formula import Formula, points_matrix
from planish.estimators.base import CRITERIA, ERRORS, INTERVAL_KINDS
from planish.estimators.compact import refuse_rows
from planish.terms import Term
lazy from planish.additive.panels import draw_terms


class Additive(BaseEstimator):  # type: ignore[misc]
    """An estimator on the core's additive fits."""

    terms: Sequence[Term] | None
    criterion: str
    errors: str
    n_jobs: int | None
    _fits: Fits
    _slots: list[Slot]
    _rows: Rows | None

    @property
    def _criterion(self) -> core.Criterion:
        offered = {name: CRITERIA[name] for name in ("auto", "reml")}
        return _options.choice("criterion", self.criterion, offered)

    def _formula(self, table: Table) -> Formula:
        return Formula(self.terms, table, self._criterion == core.Criterion.reml)

    def _settings(
        self, formula: Formula, family: core.Family, time: Hashable | None
    ) -> core.AdditiveOptions:
        return core.AdditiveOptions(
            terms=formula.terms,
            family=family,
            criterion=self._criterion,
            time=formula.time(time),
            errors=_options.choice("errors", self.errors, ERRORS),
        )

    def _fit(
        self,
        X: Data,
        y: Floats,
        y_name: str,
        sample_weight: Data,
        offset: Data,
        family: core.Family,
        quantile: list[float] | float | None = None,
        time: Hashable | None = None,
    ) -> Self:
        table = Table(X)
        if not len(table):
            raise ValueError(
                f"X must have a column; got 0 feature(s) (shape=({table.rows}, 0)) "
                "while a minimum of 1 is required."
            )
        if len(y) != table.rows:
            raise _options.refusal("y", f"of the same length as X, {table.rows}", len(y))
        formula = self._formula(table)
        read_by_terms = len(formula.slots)
        settings = self._settings(formula, family, time)
        optional = (
            _input.weights(name, data, len(y))
            for name, data in (("sample_weight", sample_weight), ("offset", offset))
        )
        rows = Rows(
            formula.matrix(),
            y.copy(),
            *(None if data is None else data.copy() for data in optional),
        )
        slots = formula.slots
        if any(slot.levels is not None for slot in slots):
            total = (
                rows.x[:, :read_by_terms].sum(axis=1)
                + y
                + (0 if rows.offset is None else rows.offset)
            )
            slots = drop_unused_levels(
                rows.x, slots, ~np.isnan(total) & (rows.weights is None or rows.weights > 0)
            )
        with Progress(f"Fitting {type(self).__name__}") as progress:
            call = core.FitCall(rows.x, rows.y, rows.weights, None, self._threads, progress)
            fits = Fits.fit(call, settings, quantile, rows.offset)
        # Only now, so that a failed or interrupted fit leaves the earlier one whole.
        self._fits, self._slots, self._rows, self._y_name = fits, slots, rows, y_name
        self.n_features_in_ = len(table)
        self.n_missing_ = len(y) - int(fits.models[0].summary.rows)
        self.__dict__.pop("feature_names_in_", None)
        if (names := _containers.column_names(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    @property
    def _threads(self) -> int:
        return _options.threads(self.n_jobs)

    @property
    def _fitted(self) -> Fits:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return self._fits

    def __sklearn_is_fitted__(self) -> bool:
        return "_fits" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return storage.state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        storage.restore(self, state)

    def _queries(self, X: Data) -> Floats:
        """Give the columns that the fit reads. Those of a table are found by name."""
        self._fitted  # noqa: B018 - raises unless fitted
        table = Table(_input.as_points(X))
        by_name = table.labels is not None and hasattr(self, "feature_names_in_")
        if not by_name and len(table) != self.n_features_in_:
            raise ValueError(
                f"X has {len(table)} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Reshape your data to one row a point."
            )
        terms = [one.term for one in self._fits.models[0].terms]
        return points_matrix(table, self._slots, terms, by_name)

    def _points(self, X: Data, offset: Data) -> tuple[Floats, Floats | None]:
        _containers.check_alignment(X=X, offset=offset)
        x = self._queries(X)
        if offset is not None and np.ndim(offset) == 0:
            offset = np.full(len(x), offset)
        return x, _input.weights("offset", offset, len(x))

    def _mean(self, X: Data, return_std: bool, offset: Data) -> Any:
        fits = self._fitted
        evaluate = fits.estimate if _options.flag("return_std", return_std) else fits.predict
        return evaluate(*self._points(X, offset), self._threads)

    def predict_interval(
        self, X: Data, level: float = 0.95, kind: str = "confidence", offset: Data = None
    ) -> Pair:
        """Give the ends of an interval at each point, within the range that y can have.

        ``kind`` is ``"confidence"`` for the mean at each point, ``"simultaneous"`` for all of it at
        once, or ``"prediction"`` for a new row of weight one.

        Examples
        --------
        >>> import planish
        >>> model = planish.AdditiveModel(family="poisson").fit(range(6), [0, 1, 1, 4, 6, 13])
        >>> model.predict_interval([0], kind="prediction")
        (array([0.]), array([2.]))
        """
        x, shift = self._points(X, offset)
        what = _options.choice("kind", kind, INTERVAL_KINDS)
        return self._fits.interval(x, _options.number("level", level), what, shift, self._threads)

    def _term(self, x: Floats, term: int, order: int = 0, along_second: bool = False) -> Floats:
        return self._fits.each(
            lambda model: model.estimate_term(x, term, order, along_second, self._threads)
        )

    def predict_terms(self, X: Data, return_std: bool = False) -> Any:
        """Give a column a term, on the scale of the link. With `intercept_` they add up to the fit.

        Examples
        --------
        >>> import planish
        >>> model = planish.AdditiveModel().fit([[0, 0], [1, 0], [0, 1], [1, 1]], [0, 2, 4, 6])
        >>> model.predict_terms([[1, 0]]).round(3)
        array([[ 1., -2.]])
        """
        x = self._queries(X)
        values, errors = np.stack(
            [self._term(x, j) for j in range(len(self._fits.models[0].terms))], 2
        )
        return (values, errors) if _options.flag("return_std", return_std) else values

    def derivative(
        self, X: Data, term: int = 0, return_std: bool = False, *, order: int = 1
    ) -> Any:
        """Give the slope of one term, by its position, on the scale of the link; per day for dates.

        A surface has a column for each direction.

        Examples
        --------
        >>> import planish
        >>> model = planish.AdditiveModel().fit([[0, 0], [1, 0], [0, 1], [1, 1]], [0, 2, 4, 6])
        >>> model.derivative([[1, 0]], 1).round(3)
        array([4.])
        """
        x, terms = self._queries(X), self._fits.models[0].terms
        number, order = _options.whole("term", term), _options.at_least("order", order, 1)
        number += len(terms) if -len(terms) <= number < 0 else 0
        both = self._term(x, number, order)
        if terms[number].term.kind == core.TermKind.surface:
            both = np.stack([both, self._term(x, number, order, True)], 2)
        return tuple(both) if _options.flag("return_std", return_std) else both[0]

    def compact(self) -> Self:
        """Give a copy that predicts, with errors, and holds no training rows.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(9), range(9)).compact().predict([2.5]).round(3)
        array([2.5])
        """
        self._fitted  # noqa: B018 - raises unless fitted
        copy = object.__new__(type(self))
        copy.__dict__ = {**self.__dict__, "_rows": None}
        return copy

    def summary(self) -> str:
        """Describe the fit: its coefficients, each term's df and p-value, and how well it does.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(9), range(9)).summary().splitlines()[3]
        'Formula: y ~ s(x)'
        """
        return report.summarize(self._fitted, self._slots, self._y_name, self.n_missing_)

    def plot(
        self,
        *,
        level: float | None = 0.95,
        residuals: bool = True,
        color: Any = None,
        ax: Any = None,
    ) -> Any:
        """Draw a panel a term, with its band and partial residuals, and give their axes.

        ``ax`` is one Matplotlib axes a term. A list of quantiles gives a curve each.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(7), [3, 1, 4, 1, 5, 9, 2]).plot()[0].get_xlabel()
        'x'
        """
        rows = self._training_rows
        return draw_terms(
            self._fits,
            self._slots,
            rows.x,
            self.residuals_ if residuals else None,
            self.fitted_,
            level,
            color,
            ax,
        )

    @property
    def _training_rows(self) -> Rows:
        self._fitted  # noqa: B018 - raises unless fitted
        return self._rows or refuse_rows()

    def _figure(self, of_model: Any) -> Any:
        values = self._fitted.each(of_model)
        return values if values.ndim else float(values)

    @property
    def terms_(self) -> pd.DataFrame:
        """A row a term, with its ``kind``, ``df``, ``lam``, ``p_value`` and ``n_basis``.

        Where a term has several lams, this is the first.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(9), range(9)).terms_["df"].round(2).to_dict()
        {'s(x)': 1.0}
        """
        return report.term_table(self._fitted, self._slots)

    @property
    def fitted_(self) -> Floats:
        """The fit at each input row, with its offset.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit([0, 1, 2, 3], [1, 3, None, 7]).fitted_.round(3)
        array([1., 3., 5., 7.])
        """
        rows = self._training_rows
        return self._fits.predict(rows.x, rows.offset, self._threads)

    @property
    def residuals_(self) -> Floats:
        """Each input row's y less its fit.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit([0, 0, 1, 1], [1, 3, 1, 3]).residuals_.round(3)
        array([-1.,  1., -1.,  1.])
        """
        return (self._training_rows.y - self.fitted_.T).T

    @property
    def intercept_(self) -> Any:
        """What the terms add to, on the scale of the link.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit(range(9), range(9)).intercept_, 6)
        4.0
        """
        return self._figure(lambda model: model.summary.intercept)

    @property
    def df_(self) -> Any:
        """The effective degrees of freedom of all terms and the intercept.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit(range(9), range(9)).df_, 2)
        2.0
        """
        return self._figure(lambda model: model.summary.df)

    @property
    def deviance_explained_(self) -> Any:
        """The share of a constant's deviance, or of a quantile's check loss, that the terms remove.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit(range(9), range(9)).deviance_explained_, 6)
        1.0
        """
        return self._figure(report.deviance_explained)

    @property
    def aic_(self) -> Any:
        """Akaike's criterion, with the effective degrees of freedom; NaN for a quantile.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit([0, 0, 1, 1], [1, 3, 1, 3]).aic_)
        15
        """
        return self._figure(lambda model: model.summary.aic)

    @property
    def dispersion_(self) -> Any:
        """The factor on the family's variance: sigma squared, or above 1 for overdispersed counts.

        Examples
        --------
        >>> import planish
        >>> round(planish.AdditiveModel().fit([0, 0, 1, 1], [1, 3, 1, 3]).dispersion_, 2)
        1.33
        """
        return self._figure(lambda model: model.summary.dispersion)

    @property
    def converged_(self) -> bool:
        """Whether the fit converged. If not, it also gave a ``ConvergenceWarning``.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveModel().fit(range(9), range(9)).converged_
        True
        """
        return all(model.summary.converged for model in self._fitted.models)
