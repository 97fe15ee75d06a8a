"""The local Cox model and its HDS from their definitions, sharing no code with the package."""

import numpy as np


class LocalCox:
    """For a table of ``time``, ``event``, the markers and perhaps ``start``; Epanechnikov's kernel."""

    def __init__(self, frame, markers, bandwidth):
        frame = frame.sort_values("time")
        self.bandwidth, self.stop = bandwidth, frame["time"].to_numpy(float)
        self.start = frame["start"].to_numpy(float) if "start" in frame else None
        x = frame[list(markers)].to_numpy(float)
        self.scale = x.std(axis=0)
        self.x = (x - x.mean(axis=0)) / self.scale
        self.cases = np.flatnonzero(frame["event"])
        squares = np.einsum("np,nq->npq", self.x, self.x).reshape(len(x), -1)
        self.terms = np.column_stack([np.ones(len(x)), self.x, squares])

    def at_risk(self, times):
        present = times[:, None] <= self.stop
        return present if self.start is None else present & (self.start < times[:, None])

    def risk(self, beta, times):
        """Relative to the highest among those at risk at any time from the first to the last."""
        present = self.stop >= times[0]
        if self.start is not None:
            present &= self.start < times[-1]
        predictor = np.where(present, self.x @ beta, -np.inf)
        return np.exp(predictor - predictor.max()), predictor.max()

    def over_risk_sets(self, values, times):
        if self.start is None:
            return np.cumsum(values[::-1], axis=0)[::-1][np.searchsorted(self.stop, times)]
        return self.at_risk(times) @ values

    def log_likelihood(self, beta, cases, weight):
        """Efron's, with its score and information."""
        times, first, time, tied = np.unique(
            self.stop[cases], return_index=True, return_inverse=True, return_counts=True
        )
        risk, top = self.risk(beta, times)
        terms, p = risk[:, None] * self.terms, len(beta)
        share = (np.arange(len(cases)) - first[time]) / tied[time]
        dying = np.add.reduceat(terms[cases], first)
        sums = self.over_risk_sets(terms, times)[time] - share[:, None] * dying[time]
        mean, square = sums[:, 1 : 1 + p] / sums[:, :1], sums[:, 1 + p :] / sums[:, :1]
        return (
            weight @ (self.x[cases] @ beta - top - np.log(sums[:, 0])),
            weight @ (self.x[cases] - mean),
            (weight @ square).reshape(p, p) - (weight * mean.T) @ mean,
        )

    def window(self, t):
        weight = 1 - ((self.stop[self.cases] - t) / self.bandwidth) ** 2
        return self.cases[weight > 1e-9], weight[weight > 1e-9]

    @np.errstate(all="ignore")
    def beta(self, t, near=None):
        """By Newton's method with shortened steps; NaN if the likelihood has no maximum."""
        cases, weight = self.window(t)
        beta = np.zeros(len(self.scale)) if near is None else near
        if len(cases):
            value, score, information = self.log_likelihood(beta, cases, weight)
            for _ in range(60):
                if not np.linalg.eigvalsh(information)[0] > 1e-9 * weight.sum():
                    break
                step = np.linalg.solve(information, score)
                if np.abs(step).max() < 1e-6:
                    return beta + step
                step /= max(1, np.abs(step).max() / np.abs(beta).max(initial=0.5))
                while (
                    not (tried := self.log_likelihood(beta + step, cases, weight))[0]
                    >= value - 1e-9
                ):
                    step /= 2
                beta, (value, score, information) = beta + step, tried
                if not np.isfinite(information).all():
                    break
        return beta * np.nan if near is None else self.beta(t)

    def covariance(self, t, beta):
        cases, weight = self.window(t)
        bread = np.linalg.inv(self.log_likelihood(beta, cases, weight)[2])
        return bread @ self.log_likelihood(beta, cases, weight**2)[2] @ bread

    def path(self):
        """β at every event time. One that has none takes that of its neighbours."""
        times, path, near = np.unique(self.stop[self.cases]), [], None
        for t in times:
            path.append(self.beta(t, near))
            near = path[-1] if np.isfinite(path[-1]).all() else None
        known = np.isfinite(path).all(axis=1)
        lines = [np.interp(times, times[known], values) for values in np.array(path)[known].T]
        return times, np.column_stack(lines)

    def survival(self, times):
        """Everyone's, at each of the times, with Breslow's baseline hazard."""
        cumulative, survival = np.zeros(len(self.x)), np.ones((len(times), len(self.x)))
        event_times, path = self.path()
        for u, following, beta in zip(event_times, [*event_times[1:], np.inf], path, strict=True):
            predictor = self.x @ beta
            risk = np.exp(np.minimum(predictor - predictor[self.stop >= u].max(), 300))
            cumulative += risk * np.sum(self.stop[self.cases] == u) / risk[self.stop >= u].sum()
            for line in np.flatnonzero((u <= times) & (times < following)):
                survival[line] = np.exp(-cumulative)
        return survival

    def hds(self, times):
        """Two lines: the estimates, and their standard errors by the delta method."""
        shares = self.survival(times) if self.start is None else self.at_risk(times) * 1.0
        result = np.full((2, len(times)), np.nan)
        for column, (t, share) in enumerate(zip(times, shares, strict=True)):
            beta = self.beta(t)
            if np.isnan(beta).any():
                continue
            x, share = self.x[share > 0], share[share > 0]
            # In logarithms, since an outlier's risk is huge and its survival tiny.
            logs = np.log(share) + np.arange(3)[:, None] * (x @ beta)
            totals = np.logaddexp.reduce(logs, axis=1)
            none, once, twice = np.exp(logs - totals[:, None])
            by_beta = 2 * (twice - once) @ x
            variance = by_beta @ self.covariance(t, beta) @ by_beta
            variance += np.sum((none - 2 * once + twice) ** 2)
            result[:, column] = np.exp([1, -2, 1] @ totals) * np.array([1, np.sqrt(variance)])
        return result


def share_of_promise(estimate, exact, se):
    """Each error over the larger of 1% and a quarter of a standard error: at most one, if kept."""
    return np.abs(estimate - exact) / np.maximum(0.01 * exact, se / 4)
