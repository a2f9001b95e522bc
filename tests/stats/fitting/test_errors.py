import numpy as np
import pytest
from statsmodels.regression.quantile_regression import hall_sheather

from tests.stats.builders import design, drawn, fitted


@pytest.mark.parametrize("tau", [0.5, 0.3])
@pytest.mark.parametrize("n", [15, 40, 90, 400, 3000])
def test_quantile_errors_use_a_hall_sheather_window_of_at_most_a_fifth_each_way(n, tau):
    sample = drawn("student-t:3", n)
    found = fitted(sample, "line", f"quantile:{tau}")
    residuals = sample.y - found.best(sample.x)
    ranked = np.sort(np.append(0, residuals[np.abs(residuals) > 1e-9]))
    size = len(ranked)
    window = min(hall_sheather(size, tau), 0.2)
    low, high = (round(share * (size + 1)) for share in (tau - window, tau + window))
    sparsity = (ranked[high - 1] - ranked[low - 1]) * (size + 1) / (high - low)
    spread = np.linalg.inv(design(sample).T @ design(sample)).diagonal()
    assert found.std_errors == pytest.approx(sparsity * np.sqrt(tau * (1 - tau) * spread), rel=1e-9)
