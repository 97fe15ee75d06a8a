"""Small seeded tables for tests."""

import numpy as np
import pandas as pd

import hds_widgets as hw


def table(seed=0, n=70, tied=False):
    random = np.random.default_rng(seed)
    m, z = random.normal(size=(2, n))
    time = random.exponential(np.exp(-0.8 * m - 0.3 * z))
    lost = random.exponential(2.5, n)
    if tied:
        m, time, lost = np.round(m * 4) / 4, np.ceil(time * 8) / 8, np.ceil(lost * 8) / 8
    return pd.DataFrame({"time": np.minimum(time, lost), "event": time <= lost, "m": m, "z": z})


def cohort(frame, markers=("m",), **arguments):
    return hw.Cohort(frame, time="time", event="event", markers=list(markers), **arguments)


def data_a():
    return pd.DataFrame(
        {"time": [1, 2, 3, 4, 5, 6], "event": [1, 0, 1, 1, 0, 1], "m": [5, 2, 6, 1, 4, 3]}
    )


def noise_on_pbc(seed=0, count=20):
    """PBC's outcomes with markers that are pure noise."""
    trial = hw.datasets.table("pbc")[:312]
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(312, count))).add_prefix("x")
    return cohort(frame.assign(time=trial["time"], event=trial["status"] == 2), frame.columns)


def visit_rows(seed=0, n=50):
    """(start, time] rows with a marker that changes, late entries and tied times."""
    random, rows = np.random.default_rng(seed), []
    for subject in range(n):
        start, m, z = random.choice([0, 0, 0, 0.125, 0.375]), random.normal(), random.normal()
        for _ in range(4):
            gap, wait = (
                random.integers(2, 9) / 16,
                np.ceil(random.exponential(np.exp(-0.7 * m)) * 16) / 16,
            )
            rows.append((subject, start, start + min(gap, wait), wait <= gap, m, z))
            if wait <= gap:
                break
            start, m = start + gap, m + random.normal(0, 0.5)
    return pd.DataFrame(rows, columns=["id", "start", "time", "event", "m", "z"])


def row_cohort(frame, markers=("m",)):
    return cohort(frame, markers, start="start", subject="id")


def panel(seed, markers, planted=20, n=300):
    """Noise markers, and some named u0, u1, ... whose two extremes both go with an early event."""
    random = np.random.default_rng(seed)
    hidden = random.uniform(0, 1, n)
    time, lost = random.exponential(np.exp(1 - 2.5 * hidden**2)), random.exponential(3, n)
    signs = random.choice([-1, 1], (n, planted))
    u_shaped = pd.DataFrame(
        signs * (hidden[:, None] + 0.5) + random.normal(0, 0.1, (n, planted))
    ).add_prefix("u")
    noise = pd.DataFrame(random.normal(size=(n, markers - planted))).add_prefix("g")
    return pd.concat(
        [pd.DataFrame({"time": np.minimum(time, lost), "event": time <= lost}), u_shaped, noise],
        axis=1,
    )


def null_panel(kind, n, markers, seed=0):
    """Noise markers against times in whole years, at which a large share have their event."""
    random = np.random.default_rng(seed)
    event_time, lost = np.ceil(random.exponential([[2], [4]], (2, n)))
    event, values = event_time <= np.minimum(lost, 5), random.normal(size=(n, markers))
    draw = random.random((n, markers))
    if kind == "rare alleles":
        values = random.binomial(2, 0.01, (n, markers))
    elif kind != "complete":
        missing = {"most": draw < 0.9, "cases": event[:, None], "controls": ~event[:, None]}[kind]
        values[missing & (draw < (0.9 if kind == "most" else 0.6))] = np.nan
    return pd.DataFrame(values).assign(time=np.minimum(event_time, lost).clip(max=5), event=event)


def heavy_tails(seed, n):
    """A marker whose top values dwarf the rest, and times with a long tail."""
    random = np.random.default_rng(seed)
    z = random.normal(size=n)
    time, lost = random.exponential(10 * np.exp(-0.8 * z)), random.exponential(30, n)
    return pd.DataFrame(
        {"time": np.minimum(time, lost), "event": time <= lost, "m": np.exp(1.5 * z), "z": z}
    )


LARGE_KINDS = [
    "normal", "log-normal times", "skewed", "discrete", "half zero", "proportional", "U-shaped", "noise",
    "visits", "rare events", "rounded", "late entry",
]  # fmt: skip


def large(kind, n, seed=0):
    """One of the kinds of cohort that binning has to cope with; "visits" has about 4n rows."""
    scenarios, random = hw.scenarios, np.random.default_rng(seed)
    if kind in LARGE_KINDS[:5]:
        frame = scenarios.BivariateNormal(log_time=kind in ("log-normal times", "discrete")).frame(
            n, seed
        )
        m = frame["marker"]
        shapes = {"skewed": np.exp(m), "discrete": np.round(2 * m), "half zero": np.maximum(m, 0)}
        return cohort(frame.assign(m=shapes.get(kind, m)))
    ready = {
        "U-shaped": scenarios.UShaped,
        "noise": scenarios.Noise,
        "visits": scenarios.UpdatedMarker,
    }
    if kind in ready:
        return ready[kind]().sample(max(n // 2, 2100) if kind == "visits" else n, seed)
    frame = table(seed, n)
    if kind == "rare events":
        frame["event"] &= random.random(n) < 0.05
    elif kind == "rounded":
        frame = frame.assign(time=np.ceil(frame["time"] * 365), m=frame["m"].round(2))
    elif kind == "late entry":
        start = random.uniform(0, 1.5, n)
        return cohort(frame.assign(start=start, time=frame["time"] + start), start="start")
    return cohort(frame)
