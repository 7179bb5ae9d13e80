"""Exact (Clopper-Pearson) bounds on a rate."""

from scipy.special import betaincinv


def upper_bound(count: int, total: int, *, level: float) -> float:
    """The true rate is at most this, with confidence `level`."""
    return float(betaincinv(count + 1, total - count, level)) if count < total else 1.0


def lower_bound(count: int, total: int, *, level: float) -> float:
    return 1 - upper_bound(total - count, total, level=level)


def interval(count: int, total: int) -> tuple[float, float]:
    """Two-sided, at 95% confidence."""
    return lower_bound(count, total, level=0.975), upper_bound(count, total, level=0.975)
