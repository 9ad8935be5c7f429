"""Students' true learning curves, against simulated random and margin sampling."""

from typing import Any

import altair as alt
import pandas as pd

from ..question import Question, Scale
from ..strategies import by_doubt
from . import colors
from .simulation import title_of
from .theme import finished, scale

YOU = "you"


def rows(curve: pd.DataFrame, race: pd.DataFrame | None) -> list[dict[str, Any]]:
    """The dataset "race" of `spec`."""
    own = curve.rename(columns={"score": "mean"}).assign(strategy=YOU).round(4).to_dict("records")
    return [*([] if race is None else race.round(4).to_dict("records")), *own]


def _layers(question: Question, data: Any, palette: dict[str, str]) -> tuple[Any, Any]:
    """The simulated curves, and the base on which to draw a student's."""
    domain = alt.Scale(zero=False) if isinstance(question, Scale) else alt.Scale(domain=[0, 1], clamp=True)
    axis: dict[str, Any] = {"title": f"True {title_of(question.metrics[0], question)}", "scale": domain}
    legend = alt.Legend(orient="top", title=None, symbolOpacity=1, symbolType="stroke")
    base = alt.Chart(data).encode(
        x=alt.X("labels:Q", title="Labels", axis=alt.Axis(tickCount=5), scale=alt.Scale(nice=False)),
        y=alt.Y("mean:Q", **axis),
        color=alt.Color("strategy:N", scale=scale(palette), legend=legend),
    )
    simulated = base.transform_filter("isValid(datum.low)")
    band = simulated.mark_area(opacity=0.14).encode(y=alt.Y("low:Q", **axis), y2="high:Q")
    return band + simulated.mark_line(strokeWidth=1.5, strokeDash=[5, 3]), base.transform_filter(
        "!isValid(datum.low)"
    )


def _rivals(question: Question) -> dict[str, str]:
    return {"random": colors.RANDOM, by_doubt(question): colors.MARGIN}


def spec(question: Question) -> dict[str, Any]:
    """A Vega-Lite chart that takes its rows from the named dataset "race"."""
    simulated, own = _layers(question, alt.NamedData("race"), {YOU: colors.OWN, **_rivals(question)})
    return finished(simulated + own.mark_line(strokeWidth=2.5)).to_dict()


def classroom_chart(question: Question, curves: pd.DataFrame, race: pd.DataFrame) -> Any:
    own = curves.rename(columns={"score": "mean"}).assign(strategy="students")
    own["is_last"] = ~own.duplicated("student", keep="last")
    simulated, base = _layers(question, pd.concat([race, own]), {"students": colors.OWN, **_rivals(question)})
    lines = base.mark_line(strokeWidth=1.5, opacity=0.7).encode(detail="student:N")
    names = (
        base.mark_text(align="left", dx=4, limit=110)
        .encode(text="student:N")
        .transform_filter("datum.is_last")
    )
    return finished(alt.layer(simulated, lines, names).properties(width=520, height=300))
