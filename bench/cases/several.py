"""Several predictors."""

from collections.abc import Iterator
from functools import partial

import kernelsmooth
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from bench.cases.kernels import scikit_learn_knn
from bench.harness import Job, Peer, fit_predict, print_jobs
from bench.inputs import Floats, standard
from bench.peers import fast_lowess, r, scikit_misc
from planish import ExactRBFNetwork, KernelRegression, KNNRegression, Loess, RBFNetwork


def _loess_jobs() -> Iterator[Job]:
    x, y = standard(5000, 2)
    peers = [fast_lowess.loess(x, y, 0.3, exact=True)]
    yield Job("LOESS, p = 2, n = 5,000", fit_predict(Loess(0.3), x, y), peers, 5)

    x, y = standard(100_000, 2)

    def errors(ours: Floats, _: Floats) -> str:
        exact = Loess(0.3).fit(x, y).predict(x[:2000])
        call = 'fitted(loess(y ~ x, span = 0.3, statistics = "none"))'
        theirs = r.peer("R", x, y, call).time().values
        ours_off, theirs_off = (np.abs(fit[:2000] - exact).max() for fit in (ours, theirs))
        return f"from exact: ours {ours_off:.3f}, R {theirs_off:.3f}"

    ours = fit_predict(Loess(0.3, surface="interpolate"), x, y)
    yield Job("The same interpolated, n = 100,000", ours, [scikit_misc.loess(x, y, 0.3)], 2, errors)


def _neighbour_jobs() -> Iterator[Job]:
    x, y = standard(10_000, 3)
    # kernelsmooth states its bandwidth in standard deviations.
    model = kernelsmooth.NadarayaWatsonRegression(0.2, diag_cov=True)
    peers = [Peer.of("kernelsmooth", fit_predict(model, x, y))]
    ours = fit_predict(KernelRegression(0.2 * x.std(), scale=False), x, y)
    yield Job("Gaussian, p = 3, n = 10,000", ours, peers, 5)

    x, y = standard(100_000, 3)
    peers = [
        Peer.of("pykdtree", lambda: y[KDTree(x).query(x, 20)[1]].mean(axis=1)),
        Peer.of("SciPy", lambda: y[cKDTree(x).query(x, 20, workers=-1)[1]].mean(axis=1)),
    ]
    knn = KNNRegression(20, scale=False)
    yield Job("k-NN, k = 20, p = 3, n = 100,000", fit_predict(knn, x, y), peers, 4)

    x, y = standard(20_000, 20)
    peers = [scikit_learn_knn(20, x, y)]
    yield Job("k-NN, k = 20, p = 20, n = 20,000", fit_predict(knn, x, y), peers, 1)


def _scikit_learn_network(x: Floats, y: Floats, spread: float, ridge: float) -> tuple[object, ...]:
    centres = KMeans(100, random_state=0).fit(x).cluster_centers_
    features = partial(rbf_kernel, Y=centres, gamma=np.log(2) / spread**2)
    answers = features(x)
    model = Ridge(ridge).fit(answers, y)
    return model.predict(answers), lambda at: model.predict(features(at))


def _network_jobs() -> Iterator[Job]:
    x, y = standard(3000, 3)
    scipy_fit = partial(RBFInterpolator, x, y, kernel="gaussian", epsilon=np.sqrt(np.log(2)) / 0.5)
    ours = fit_predict(ExactRBFNetwork(0.5, ridge=0, scale=False), x, y)
    yield Job(
        "Exact network, p = 3, n = 3,000", ours, [Peer.of("SciPy", lambda: scipy_fit()(x))], 3
    )

    x, y = standard(100_000, 3)
    model = RBFNetwork(100, spread=2.5, ridge=0.01, scale=False)

    def errors(_: Floats, theirs: tuple[object, ...]) -> str:
        at, actual = standard(20_000, 3, seed=1)
        mse = [np.mean((predict(at) - actual) ** 2) for predict in (model.predict, theirs[1])]
        return f"held-out MSE: ours {mse[0]:.4f}, theirs {mse[1]:.4f}"

    peers = [Peer.of("scikit-learn", partial(_scikit_learn_network, x, y, 2.5, 0.01))]
    yield Job("100 centres, p = 3, n = 100,000", fit_predict(model, x, y), peers, 3, errors)


def run() -> None:
    print_jobs(job for jobs in (_loess_jobs, _neighbour_jobs, _network_jobs) for job in jobs())
