"""A legend that covers nothing: it lies along the top, in room that is made for it."""

import weakref

from matplotlib.axes import Axes
from matplotlib.legend import Legend

from planish.plot._canvas import keep_literal

# A layout engine may still shrink the axes when the figure is drawn.
_SPARE_ROOM = 1.3
_LARGEST_SHARE = 0.6

_OURS: weakref.WeakSet[Legend] = weakref.WeakSet()


def add(ax: Axes, top_is_taken: bool = False) -> None:
    """Add a legend of all that is labelled, with each label once.

    No room can be made above a curve that runs off the top, so the legend then looks for a gap.
    """
    handles, labels = ax.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    is_free = ax.get_autoscaley_on() and not top_is_taken  # Limits that the user has set stay.
    for columns in range(len(entries) if is_free else 1, 0, -1):
        legend = ax.legend(
            entries.values(),
            entries,
            loc=("lower left" if ax.yaxis_inverted() else "upper left") if is_free else "best",
            ncols=columns,
            fontsize="small",
            framealpha=0.85,
            edgecolor="none",
            borderpad=0.2,
            borderaxespad=0.2,
            columnspacing=1.2,
            handlelength=1.5,
            handletextpad=0.5,
            labelspacing=0.3,
        )
        keep_literal(*legend.get_texts())
        if legend.get_window_extent().width < 0.9 * ax.bbox.width:
            break
    if is_free:
        _OURS.add(legend)
        make_room(ax)


def make_room(ax: Axes) -> None:
    """Raise the y limit until the data lie below the legend, on all axes that share it."""
    ax.autoscale_view()
    scale = ax.yaxis.get_transform()
    bottom, top = scale.transform(ax.get_ybound())
    for panel in ax.get_shared_y_axes().get_siblings(ax):
        if (legend := panel.get_legend()) is not None and legend in _OURS:
            share = _SPARE_ROOM * legend.get_window_extent().height / panel.bbox.height + 0.03
            highest = scale.transform([panel.dataLim.y1])[0]
            top = max(top, bottom + (highest - bottom) / (1 - min(share, _LARGEST_SHARE)))
    # Unlike set_ylim, this leaves autoscaling on, so that what is drawn later shows too.
    ax.set_ybound(upper=scale.inverted().transform([top])[0])
