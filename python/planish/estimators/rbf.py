"""Networks of Gaussian radial basis functions."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from planish import _input, _options
from planish._core import core
from planish._types import Distance, Floats, Smoothing
from planish.estimators import compact
from planish.estimators.base import ERRORS, Smoother

_SOLVERS = core.Solver.__members__


class _Network(Smoother[core.RBFModel]):
    _smoothing = ("spread", "ridge")
    spread_: float
    ridge_: float

    @property
    def centers_(self) -> Floats:
        """The units' centres, one a row, in the units of X. Dates are days since 1970.

        Examples
        --------
        >>> import planish
        >>> model = planish.ExactRBFNetwork(1, ridge=0).fit([0, 1], [2, 4])
        >>> model.centers_.round(6).ravel() + 0
        array([0., 1.])
        """
        offsets: Floats = np.array([axis.offset for axis in self._axes])
        return self._model.units()[0] + offsets

    @property
    def spreads_(self) -> Floats:
        """Each unit's spread.

        Examples
        --------
        >>> import planish
        >>> model = planish.ExactRBFNetwork(1, ridge=0).fit([0, 1], [2, 4])
        >>> model.spreads_
        array([1., 1.])
        """
        return self._model.units()[1]

    @property
    def coef_(self) -> Floats:
        """Each unit's weight in the output.

        Examples
        --------
        >>> import planish
        >>> model = planish.ExactRBFNetwork(1, ridge=0).fit([0, 1], [2, 4])
        >>> model.coef_
        array([-2.,  2.])
        """
        return self._model.units()[2]

    @property
    def intercept_(self) -> float:
        """The output's bias.

        Examples
        --------
        >>> import planish
        >>> model = planish.ExactRBFNetwork(1, ridge=0).fit([0, 1], [2, 4])
        >>> round(model.intercept_, 6)
        3.0
        """
        return self._model.units()[3]


class RBFNetwork(_Network):
    """A weighted sum of Gaussian units at k-means centres, plus a bias.

    A unit answers one half at the distance ``spread``. The fit minimises
    ``sum(w * (y - f)**2) + ridge * sum(coef_**2)``, in memory that is linear in the rows.

    Parameters
    ----------
    n_centers : int or "auto"
        The number of units, at most 2,000. ``"auto"`` doubles it, up to 512, for as long as the
        score clearly improves.
    spread : float, duration, sequence of those or "auto"
        In the units of X, or in standard deviations for scaled predictors.
    ridge : float, sequence of float or "auto"
        The penalty on the output weights.
    solver : {"direct", "gradient"}
        Solve for the output weights, or train them by gradient descent with an adaptive step.
    train_units : bool
        Also train the centres, and a spread for each unit, by gradient.
    max_iter : int
        The most steps of each kind of training.
    tol : float
        Training stops when this share of the loss is all that is left to gain.
    random_state : int, RandomState or None
        Seeds the k-means++ start.
    scale : bool
        Divide each of several predictors by its trimmed standard deviation.
    criterion : {"auto", "loo", "gcv", "aicc"}
        The score that a search minimises. ``"auto"`` aims at the true curve, with guards.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated or unequal noise and for bias; the other is the textbook's.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    n_centers_ : int
        The number of units in use.
    spread_, ridge_ : float
        The values in use. Trained units start from ``spread_`` and end at ``spreads_``.
    loss_curve_ : ndarray
        The loss at the start and after each step of training; one value if nothing is trained.
    n_iter_ : int
        The length of ``loss_curve_``.
    selection_ : Selection or None
        The scores of the spreads, each at its best ridge; of the ridges if the spread is fixed.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import numpy as np, planish
    >>> rng = np.random.default_rng(0)
    >>> X = rng.uniform(0, 6, (1000, 2))
    >>> y = np.sin(X).sum(axis=1) + rng.normal(0, 0.1, 1000)
    >>> planish.RBFNetwork().fit(X, y).predict([[np.pi / 2, np.pi / 2]]).round(1)
    array([2.])
    """

    _training = ("loss_curve_", "n_iter_", "n_centers_")

    def __init__(
        self,
        n_centers: int | str = "auto",
        *,
        spread: Distance = "auto",
        ridge: Smoothing = "auto",
        solver: str = "direct",
        train_units: bool = False,
        max_iter: int = 2000,
        tol: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
        scale: bool = True,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_centers = n_centers
        self.spread = spread
        self.ridge = ridge
        self.solver = solver
        self.train_units = train_units
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.scale = scale
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _seed(self) -> int:
        state = self.random_state
        if state is None or isinstance(state, np.random.RandomState):
            return int(check_random_state(state).randint(2**31 - 1))
        if not (isinstance(state, int | np.integer) and 0 <= state < 2**64):
            raise _options.refusal(
                "random_state", "None, a RandomState or an integer from 0", state
            )
        return int(state)

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.RBFOptions:
        return core.RBFOptions(
            n_centers=_options.whole_or_auto("n_centers", self.n_centers),
            spread=self._distances("spread", axes),
            ridge=_options.smoothing("ridge", self.ridge),
            solver=_options.choice("solver", self.solver, _SOLVERS),
            train_units=_options.flag("train_units", self.train_units),
            max_iter=_options.whole("max_iter", self.max_iter),
            tol=_options.number("tol", self.tol),
            seed=self._seed(),
            scale=_options.flag("scale", self.scale),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.RBFModel:
        model = core.RBFNetwork(call, self._core_options(axes))
        if not model.converged:
            message = (
                f"training has not converged in max_iter={self.max_iter} steps; raise it or tol"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.loss_curve_ = np.array(model.loss_curve)
        self.n_iter_ = len(self.loss_curve_)
        self.n_centers_ = len(model.units()[1])
        return model

    def _chosen(self) -> dict[str, Any]:
        model: Any = self._model
        if isinstance(model, compact.CompactNetwork):
            return model.store()
        return {
            **super()._chosen(),
            **dict(zip(compact.UNIT_FIELDS, self._model.units(), strict=True)),
        }

    def compact(self) -> Self:
        """Give a copy that predicts, with errors, and holds no training rows.

        Examples
        --------
        >>> import planish
        >>> planish.RBFNetwork().fit(range(9), range(9)).compact().predict([2.5]).round(2)
        array([2.5])
        """
        model: Any = self._model
        if not isinstance(model, compact.CompactNetwork):
            model = compact.CompactNetwork.of(model, self._threads)
        return self._with_model(model)

    def _rebuild(self, call: core.FitCall, params: dict[str, Any], chosen: dict[str, Any]) -> Any:
        if "grid" in chosen:
            return compact.CompactNetwork(chosen)
        options = core.RBFOptions(
            spread=chosen["spread"],
            ridge=chosen["ridge"],
            scale=bool(params["scale"]),
            errors=ERRORS[params["errors"]],
        )
        return core.RBFNetwork.restore(
            call, options, *(chosen[name] for name in compact.UNIT_FIELDS)
        )


class ExactRBFNetwork(_Network):
    """A Gaussian unit at every distinct row, like MATLAB's ``newrbe``.

    Repeated rows are averaged. It holds an n by n matrix, and takes up to 20,000 distinct rows.
    Where doubles cannot solve for the weights, it raises an error and never returns the noise.

    Parameters
    ----------
    spread : float, duration, sequence of those or "auto"
        The distance at which a unit answers one half: in the units of X, or in standard deviations
        for scaled predictors. A search covers 0.01 to 100 standard deviations, and more if needed.
    ridge : float, sequence of float or "auto"
        Added to the diagonal. 0 interpolates, which suits noiseless data only.
    scale : bool
        Divide each of several predictors by its trimmed standard deviation.
    criterion : {"auto", "loo", "gcv", "aicc"}
        The score that a search minimises. ``"auto"`` aims at the true curve, with guards.
    errors : {"auto", "independent"}
        ``"auto"`` allows for correlated or unequal noise and for bias; the other is the textbook's.
    n_jobs : int, optional
        Threads; all usable cores by default. The result does not depend on it.

    Attributes
    ----------
    spread_, ridge_ : float
        The values in use.
    selection_ : Selection or None
        The scores of the spreads, each at its best ridge; of the ridges if the spread is fixed.
    n_missing_ : int
        Rows left out for a missing value or a weight of zero.

    Examples
    --------
    >>> import planish
    >>> x, y = [0, 1, 2, 2, 3, 4], [1, 3, 4, 6, 2, 1]
    >>> planish.ExactRBFNetwork(spread=1, ridge=0).fit(x, y).predict(x)
    array([1., 3., 5., 5., 2., 1.])
    """

    def __init__(
        self,
        spread: Distance = "auto",
        *,
        ridge: Smoothing = "auto",
        scale: bool = True,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.spread = spread
        self.ridge = ridge
        self.scale = scale
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def _core_options(self, axes: tuple[_input.Axis, ...]) -> core.ExactRBFOptions:
        return core.ExactRBFOptions(
            spread=self._distances("spread", axes),
            ridge=_options.smoothing("ridge", self.ridge),
            scale=_options.flag("scale", self.scale),
            criterion=self._criterion,
            errors=self._errors,
        )

    def _fit_core(self, call: core.FitCall, axes: tuple[_input.Axis, ...]) -> core.RBFModel:
        return core.ExactRBFNetwork(call, self._core_options(axes))
