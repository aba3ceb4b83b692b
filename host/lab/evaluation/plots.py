"""Draws DET curves and score distributions."""

from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from host.lab.evaluation.rates import Scores, Trials, error_rates, trade_off
from host.prints.decision import CLASSIC_THRESHOLD, default_threshold

KIND_NAMES = {"score": "Score", "classic": "Classic score"}
KIND_COLOURS = {"score": "#0072b2", "classic": "#d55e00"}
PROTOCOL_LINES = {"pairs": "--", "door": "-"}
GENUINE, IMPOSTOR = "#009e73", "#555555"
FMR_TICKS = (1e-5, 1e-4, 1e-3, 1e-2, 0.1, 0.5)
FNMR_TICKS = (1e-3, 5e-3, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8)
MAX_BINS = 60
NEARLY_NONE = 1e-9  # stands for a rate of 0, which has no place on a DET scale


def draw_rates(trials: dict[str, dict[str, Trials]], title: str) -> Figure:
    """`trials` is by kind of score, then protocol."""
    protocols = list(trials["score"])
    figure = Figure(figsize=(16, 8.5), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplot_mosaic(
        [["det", *(f"{kind} {protocol}" for protocol in protocols)] for kind in KIND_NAMES],
        width_ratios=[1.7] + [1] * len(protocols),
    )
    for kind, by_protocol in trials.items():
        for protocol, scores in by_protocol.items():
            panel = panels[f"{kind} {protocol}"]
            _distributions(panel, scores, CLASSIC_THRESHOLD if kind == "classic" else default_threshold())
            panel.set(title=f"{KIND_NAMES[kind]}, {protocol}")
    _det_curves(panels["det"], trials)
    return figure


def _det_curves(panel: Axes, trials: dict[str, dict[str, Trials]]) -> None:
    for kind, by_protocol in trials.items():
        for protocol, scores in by_protocol.items():
            fmr, fnmr = trade_off(scores)
            label = f"{KIND_NAMES[kind]}, {protocol}: EER {error_rates(scores)['EER']:.2f}%"
            style = PROTOCOL_LINES[protocol]
            seen = (fmr > 0) & (fmr < 1)  # the two ends are no measurement
            panel.plot(
                _deviates(fmr[seen]), _deviates(fnmr[seen]), style, color=KIND_COLOURS[kind], label=label
            )
    for axis, ticks in ((panel.xaxis, FMR_TICKS), (panel.yaxis, FNMR_TICKS)):
        axis.set_ticks(_deviates(np.array(ticks)), [f"{100 * tick:g}%" for tick in ticks])
    panel.set(
        title="Detection error trade-off",
        xlabel="Strangers accepted (FMR)",
        ylabel="Owners refused (FNMR)",
        xlim=_deviates(np.array([FMR_TICKS[0], FMR_TICKS[-1]])),
        ylim=_deviates(np.array([FNMR_TICKS[0], FNMR_TICKS[-1]])),
    )
    panel.grid(alpha=0.3)
    panel.legend(loc="upper right")


def _distributions(panel: Axes, trials: Trials, threshold: float) -> None:
    top = int(max(np.concatenate(trials).max(), threshold)) + 1
    width = -(-top // MAX_BINS)
    edges = np.arange(0, top + width, width)
    for scores, name, colour in (
        (trials.impostor, "impostor", IMPOSTOR),
        (trials.genuine, "genuine", GENUINE),
    ):
        shares = np.histogram(scores, edges)[0] / len(scores)
        panel.stairs(shares, edges, fill=True, alpha=0.55, color=colour, label=f"{len(scores):,} {name}")
    panel.axvline(threshold, color="black", linestyle=":", label=f"accepted from {threshold:g}")
    panel.set(yscale="log", xlabel="Score", ylabel="Share of trials", ylim=(0.5 / len(trials.impostor), 1))
    panel.legend(loc="upper right")


def _deviates(rates: Scores) -> Scores:
    """The scale on which normally distributed scores give a straight line."""
    return np.array([NormalDist().inv_cdf(rate) for rate in np.clip(rates, NEARLY_NONE, 1 - NEARLY_NONE)])
