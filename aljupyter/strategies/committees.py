"""Ask about what several models disagree on."""

from ..arrays import Floats
from .measures import entropies
from .registry import CLASS_KINDS, register, scored
from .uncertainty import information
from .view import View, recruiter


@register(
    group="Committees",
    kinds=CLASS_KINDS,
    source="Seung, Opper and Sompolinsky 1992; members from Miller, Linder and Mebane 2019, appendix 1.6.2",
)
@scored
def committee(view: View) -> Floats:
    """Picks the documents on which the votes of nine different models are most divided."""
    return entropies(view.question.choices(view.votes))


@register(group="Committees", kinds=CLASS_KINDS, source="Miller, Linder and Mebane 2019, section 3.3.2")
@scored
def committee_kl(view: View) -> Floats:
    """Picks the documents on which the probabilities of nine different models differ most."""
    return information(map(view.question.choices, view.member_probabilities))


@register(group="Committees", kinds=CLASS_KINDS, source="Abe and Mamitsuka 1998")
@scored
def committee_bagged(view: View) -> Floats:
    """Picks the documents that divide nine SVMs, each trained on a resample of the labels."""
    return entropies(view.question.choices(recruiter(view).bagged().votes))


@register(group="Committees", kinds=CLASS_KINDS, source="Abe and Mamitsuka 1998")
@scored
def committee_boosted(view: View) -> Floats:
    """Picks the documents that divide nine SVMs, each trained with stress on the last one's mistakes."""
    return entropies(view.question.choices(recruiter(view).boosted().votes))
