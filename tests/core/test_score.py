import pytest

from mutagate.results.outcome import Outcome, Status
from mutagate.results.report import Entry
from mutagate.results.score import Score, percent


def test_each_status_is_counted_in_its_place():
    statuses = [status for times, status in enumerate(Status, 1) for _ in range(times)]
    score = Score.of(Entry(None, Outcome(status)) for status in statuses)
    assert score == Score(killed=1, timed_out=2, survived=3, uncovered=4, accepted=5, unjudged=13)
    assert (score.detected, score.undetected, score.judged, score.total) == (3, 7, 15, 28)
    assert (score.raw, score.adjusted) == (20, 30)


def test_there_is_no_score_without_a_mutant_to_count():
    assert Score() == Score.of([])
    assert (Score(unjudged=1).raw, Score(accepted=1).raw) == (None, 0)
    assert Score(accepted=1).adjusted is None


@pytest.mark.parametrize(
    ("value", "text"), [(None, "n/a"), (0, "0.0%"), (99.99, "99.9%"), (100, "100.0%")]
)
def test_a_percentage_is_rounded_down(value, text):
    assert percent(value) == text


def test_an_exact_tenth_is_not_rounded_away():
    for killed in range(1001):
        score = Score(killed=killed, survived=1000 - killed)
        assert percent(score.raw) == f"{killed // 10}.{killed % 10}%"
