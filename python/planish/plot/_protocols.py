"""What the plots need of estimators and backtests, so that they need not import those."""

from typing import Any, Protocol

import pandas as pd

from planish._training_data import TrainingData
from planish._types import Data, Floats


class Fitted(Protocol):
    """A fitted estimator."""

    errors: str

    @property
    def data_(self) -> TrainingData: ...
    @property
    def smoothing_(self) -> dict[str, float]: ...
    @property
    def selection_(self) -> Any: ...
    @property
    def fitted_(self) -> Floats: ...
    @property
    def residuals_(self) -> Floats: ...
    @property
    def df_(self) -> float: ...
    @property
    def sigma_(self) -> float: ...
    def predict(self, X: Data) -> Floats: ...
    def derivative(self, X: Data, order: int) -> Floats: ...
    def predict_interval(
        self, X: Data, level: float, kind: str, *, derivative: int
    ) -> tuple[Floats, Floats]: ...


class Backtest(Protocol):
    """The result of `planish.compare`."""

    table: pd.DataFrame
    forecasts: pd.DataFrame

    @property
    def heading(self) -> str: ...
    @property
    def metric(self) -> str: ...


class Parts(Protocol):
    """The result of `planish.stl`."""

    @property
    def observed(self) -> Data: ...
    @property
    def trend(self) -> Data: ...
    @property
    def remainder(self) -> Data: ...
    @property
    def seasonals(self) -> dict[int, Data]: ...
    @property
    def dim(self) -> Any: ...
