"""The additive classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from planish import _containers
from planish._core import core
from planish._types import Array, Data, Floats
from planish.additive.base import Additive
from planish.terms import Term


class AdditiveClassifier(ClassifierMixin, Additive):  # type: ignore[misc]
    """A binomial `AdditiveModel` for two classes of any labels.

    Its terms, intervals and fitted values are those of the second of ``classes_``.

    Parameters
    ----------
    terms, criterion, errors, n_jobs
        As in `AdditiveModel`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, sorted.

    Examples
    --------
    >>> import planish
    >>> planish.AdditiveClassifier().fit(range(20), ["low"] * 10 + ["top"] * 10).predict([2, 17])
    array(['low', 'top'], dtype='<U3')
    """

    def __init__(
        self,
        terms: Sequence[Term] | None = None,
        criterion: str = "auto",
        errors: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.terms = terms
        self.criterion = criterion
        self.errors = errors
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Data, y: Data, sample_weight: Data = None, offset: Data = None) -> Self:
        """Fit the model. A row with a missing label is left out.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveClassifier().fit(range(4), [True, False, True, True]).classes_
        array([False,  True])
        """
        if y is None:
            raise ValueError("AdditiveClassifier requires y to be passed, but the target y is None")
        _containers.check_alignment(X=X, y=y, sample_weight=sample_weight, offset=offset)
        labels = column_or_1d(np.asarray(y), warn=True)
        codes, classes = pd.factorize(labels, sort=True)
        if classes.dtype.kind == "f" and np.isinf(classes).any():
            raise ValueError("y must hold labels, and not infinity")
        if len(classes) > 2:
            check_classification_targets(labels[codes >= 0])
            raise ValueError(
                f"Only binary classification is supported; y has {len(classes)} classes"
            )
        if len(classes) < 2:
            raise ValueError(
                f"y must have two classes; got {len(classes)} class, in {len(labels)} sample(s)"
            )
        outcomes = np.where(codes < 0, np.nan, codes)
        self._fit(
            X,
            outcomes,
            str(getattr(y, "name", None) or "y"),
            sample_weight,
            offset,
            core.Family.binomial,
        )
        self.classes_ = np.asarray(classes, labels.dtype)
        return self

    def predict_proba(self, X: Data, offset: Data = None) -> Floats:
        """Give each class's probability, in the order of ``classes_``.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveClassifier().fit([0, 0, 1, 1], [0, 1, 0, 1]).predict_proba([0])
        array([[0.5, 0.5]])
        """
        chance = self._mean(X, False, offset)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: Data, offset: Data = None) -> Array:
        """Give the likelier class; for a row with a missing value, NaN.

        Examples
        --------
        >>> import planish
        >>> planish.AdditiveClassifier().fit(range(20), [0] * 10 + [1] * 10).predict([2, 17])
        array([0, 1])
        """
        chance = self._mean(X, False, offset)
        labels: Array = self.classes_[(chance > 0.5).astype(np.intp)]
        if np.isnan(chance).any():
            labels = labels.astype(float if labels.dtype.kind in "iuf" else object)
            labels[np.isnan(chance)] = np.nan
        return labels
