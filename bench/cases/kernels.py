"""Kernel and k-NN regression on one predictor."""

from collections.abc import Iterator

import kernelsmooth
from sklearn.neighbors import KNeighborsRegressor

from bench.harness import Job, Peer, fit_predict, print_jobs
from bench.inputs import standard
from bench.peers import r
from planish import KernelRegression, KNNRegression

_BINNED = "f <- KernSmooth::locpoly(x, y, degree = 1, bandwidth = {}); approx(f$x, f$y, x)$y"


def scikit_learn_knn(k: int, x: object, y: object) -> Peer:
    models = [KNeighborsRegressor(k, n_jobs=jobs) for jobs in (1, -1)]
    return Peer.of(f"scikit-learn, k = {k}", *(fit_predict(model, x, y) for model in models))


def jobs() -> Iterator[Job]:
    x, y = standard(10_000)
    # R's bandwidth puts the kernel's quartiles at a quarter of it.
    ksmooth = 'ksmooth(x, y, "normal", 0.2 / 0.3706506, x.points = x)'
    peers = [r.peer("R `ksmooth`, cut off", x, y, ksmooth, r.UNSORT)]
    yield Job("Gaussian, n = 10,000", fit_predict(KernelRegression(0.2), x, y), peers, 50)

    x, y = standard(1_000_000)
    peers = [r.peer("KernSmooth, binned", x, y, _BINNED.format(0.2))]
    ours = fit_predict(KernelRegression(0.2, degree=1), x, y)
    yield Job("Gaussian local linear, n = 1,000,000", ours, peers, 4)

    peers = [r.peer("KernSmooth, binned plug-in", x, y, _BINNED.format("KernSmooth::dpill(x, y)"))]
    for kernel in ("gaussian", "epanechnikov"):
        ours = fit_predict(KernelRegression(kernel=kernel, degree=1, criterion="loo"), x, y)
        yield Job(f"{kernel.title()} local linear by leave-one-out, n = 1,000,000", ours, peers, 2)

    for n, target in ((1000, 30), (5000, 200)):
        x, y = standard(n)
        model = kernelsmooth.NadarayaWatsonRegression()
        peers = [Peer.of("kernelsmooth", fit_predict(model, x[:, None], y))]
        ours = fit_predict(KernelRegression(criterion="loo"), x, y)
        yield Job(f"Gaussian by leave-one-out, n = {n:,}", ours, peers, target)

    for n in (1000, 1_000_000):
        x, y = standard(n)
        peers = [scikit_learn_knn(20, x[:, None], y)]
        yield Job(f"k-NN, k = 20, n = {n:,}", fit_predict(KNNRegression(20), x, y), peers, 15)

    x, y = standard(100_000)
    ours = fit_predict(KNNRegression(range(1, 101)), x, y)
    yield Job("k from 1 to 100, n = 100,000", ours, [scikit_learn_knn(100, x[:, None], y)], 5)


def run() -> None:
    print_jobs(jobs())
