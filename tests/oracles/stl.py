"""STL as Cleveland and others (1990) define it, one local fit at a time."""

import numpy as np


def loess(y, window, points, weights):
    x = np.flatnonzero(~np.isnan(y))
    values = []
    for point in points:
        distances = np.abs(x - point)
        h = np.sort(distances)[min(window, len(x)) - 1] + max(window - len(x), 0) // 2
        w = np.clip(1 - (distances / h) ** 3, 0, None) ** 3 * weights[x]
        degree = min(1, np.count_nonzero(w) - 1)
        values.append(np.polyfit(x - point, y[x], degree, w=np.sqrt(w))[-1])
    return np.array(values)


def next_odd(value):
    return int(np.ceil(value)) | 1


def stl(y, period, seasonal=7, robust=False):
    n = len(y)
    trend_window, low_pass = next_odd(1.5 * period / (1 - 1.5 / seasonal)), next_odd(period + 1)
    trend, weights, rows = np.zeros(n), np.ones(n), np.arange(n)
    for _ in range(16 if robust else 1):
        for _ in range(2 if robust else 5):
            cycles = np.empty(n + 2 * period)
            for phase in range(period):
                part = (y - trend)[phase::period]
                points = range(-1, len(part) + 1)
                cycles[phase::period] = loess(part, seasonal, points, weights[phase::period])
            slow = cycles
            for length in (period, period, 3):
                slow = np.convolve(slow, np.ones(length) / length, "valid")
            season = cycles[period:-period] - loess(slow, low_pass, rows, np.ones(n))
            trend = loess(y - season, trend_window, rows, weights)
        sizes = np.abs(y - trend - season)
        weights = np.clip(1 - (sizes / (6 * np.nanmedian(sizes))) ** 2, 0, None) ** 2
    return trend, season
