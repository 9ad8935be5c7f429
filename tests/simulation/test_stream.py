from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aljupyter as al
from aljupyter import stream as streams
from aljupyter.strategies.gate import Gate

CLASSES = ["protest", "other"]


def label(stream):
    for post in stream:
        stream.tell(post["label"])
    return stream


@given(
    st.floats(0.01, 1), st.sampled_from(["none", "same", "rising", "falling", "random"]), st.integers(0, 99)
)
def test_the_gate_holds_its_rate_whatever_the_doubts_do(rate, pattern, seed):
    rng = np.random.default_rng(seed)
    gate, asked = Gate(rate, rng), 0
    for seen in range(1, 1_000):
        asked += gate.asks(
            {"none": None, "same": 0, "rising": seen, "falling": -seen, "random": rng.random()}[pattern]
        )
        assert -20 <= asked - rate * seen <= 4


def test_the_gate_prefers_the_doubtful():
    rng = np.random.default_rng(0)
    gate = Gate(0.1, rng)
    asked = [doubt for doubt in rng.random(5_000) if gate.asks(doubt)]
    assert np.median(asked) > 0.9 and min(asked) < 0.5


def test_a_stream_learns_from_few_and_finds_more_positives_than_chance(posts):
    stream = label(al.Stream(posts, CLASSES, rate=0.2, features="words"))
    assert stream.seen == 200 and 34 <= stream.asked <= 44
    assert (stream.labels["label"] == "protest").mean() > 0.3
    assert (stream.predict(posts)["label"] == posts["label"]).mean() > 0.9


def test_it_reads_no_further_than_the_document_it_asks_about(posts):
    source = iter(posts["text"])
    stream = al.Stream(source, CLASSES, features="words")
    asked = stream.ask()
    assert asked == stream.ask() == posts["text"][stream.seen - 1]
    assert next(source) == posts["text"][stream.seen]


def test_memory_is_bounded_and_the_file_keeps_every_answer(posts, monkeypatch):
    monkeypatch.setattr(streams, "RECENT", 100)
    endless = ({"text": f"{posts['text'][n % 200]} {n}", "label": posts["label"][n % 200]} for n in count())
    stream = label(al.Stream(islice(endless, 500), CLASSES, rate=0.1, memory=20, features="words"))
    assert len(stream.labels) == 20 and len(stream._features) < 140
    with pytest.warns(UserWarning, match="only the labeled"):
        assert len(al.Study.open("stream.aljupyter").labels) == stream.asked > 40


def test_a_stream_resumes_and_does_not_ask_twice(posts):
    first = label(al.Stream(posts[:30], CLASSES, rate=1, features="words"))
    first.tell("protest")  # A change of mind.
    again = al.Stream(["", *posts["text"][:31]], CLASSES, rate=1, features="words")
    assert again.labels.equals(first.labels) and again.labels["label"].iloc[-1] == "protest"
    assert again.predict("strike rally union")["label"].tolist() == ["protest"]
    assert list(again) == [posts["text"][30]] and len(again.labels) == 30


def test_other_kinds_of_answer(posts):
    for options, answers in (
        ({"scale": (1, 5)}, (5, 1)),
        ({"classes": ["a"], "multi_label": True}, (["a"], [])),
    ):
        stream = al.Stream(posts[:100], **options, rate=0.3, features="words", path=None)
        for post in stream:
            stream.tell(answers[post["label"] == "other"])
        high, low = stream.predict(["strike rally union march", "recipe garden bakery"])["label"]
        assert high > low


def test_mistakes_are_refused_and_change_nothing(posts):
    for options, message in (
        ({"rate": 0}, "above 0"),
        ({"features": "wrds"}, "'words'"),
        ({"memory": 1}, "2 or more"),
    ):
        with pytest.raises(ValueError, match=message):
            al.Stream(posts, CLASSES, **options)
    with pytest.raises(ValueError, match="no field 'body'"):
        al.Stream(posts, CLASSES, text="body", path=None).ask()
    stream = al.Stream(posts, CLASSES, features="words")
    with pytest.raises(ValueError, match="No document has been asked"):
        stream.tell("other")
    asked = stream.ask()
    with pytest.raises(ValueError, match="no class"):
        stream.tell("neither")
    assert stream.ask() is asked and stream.labels.empty
    stream.tell("other")
    with pytest.raises(ValueError, match="another question"):
        al.Stream(posts, scale=(1, 5))


def test_a_simulated_stream_passes_once_in_order_and_spends_the_budget(simulate, posts):
    results = simulate(strategies=["random", "stream"], order="year", budget=45, repeats=3)
    for _, run in results.picks.query("strategy == 'stream'").groupby("repeat"):
        years = posts["year"][run["id"]]
        assert len(run) == run["id"].nunique() == 45
        assert years.is_monotonic_increasing and years.value_counts().min() >= 8
    found = results.table.query("labels == 45").groupby("strategy")["positives"].mean()
    assert found["stream"] > found["random"]
