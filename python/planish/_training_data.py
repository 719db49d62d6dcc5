"""What an estimator was fitted to."""

from dataclasses import dataclass

from planish._input import Axis, Converted
from planish._types import Floats


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The input rows of a fit as read-only floats, kept as an estimator's ``data_``.

    Attributes
    ----------
    x : ndarray of shape (n, p)
        Each column counts from the ``offset`` of its axis. Dates and durations are in days.
    y : ndarray of shape (n,)
        NaN where it is missing.
    sample_weight : ndarray of shape (n,), or None
        As given.
    axes : tuple
        For each column, its ``kind`` (numbers, dates or durations), ``origin`` and ``offset``.
    x_names, y_name : list of str, str
        The names that the input had, or else x and y.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> data = planish.Loess().fit(co2.index, co2).data_
    >>> data.axes[0].kind, data.x[:3, 0], data.y_name
    ('dates', array([ 0.,  7., 14.]), 'CO2')
    """

    x: Floats
    y: Floats
    sample_weight: Floats | None
    axes: tuple[Axis, ...]
    x_names: list[str]
    y_name: str

    def points(self, x: Floats) -> Converted:
        """Wrap floats that are on the scale of ``x``, so that `predict` and the like take them.

        Examples
        --------
        >>> import planish
        >>> co2 = planish.datasets.load("co2")
        >>> model = planish.Loess().fit(co2.index, co2)
        >>> model.predict(model.data_.points(model.data_.x[:2] + 0.5)).round()
        array([315., 315.])
        """
        return Converted(x[:, None] if x.ndim == 1 else x)
