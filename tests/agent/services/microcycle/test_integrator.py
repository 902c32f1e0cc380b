from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.models.microcycle import Channel
from agent.services.microcycle.integrator import carried, crossed, discharged, fed, until_crossing

NOTHING = dict.fromkeys(Channel, 0)
AT_REST = carried({}, timedelta())
counts = st.fixed_dictionaries(dict.fromkeys(Channel, st.integers(0, 200)))
gaps = st.timedeltas(timedelta(), timedelta(days=30))


@settings(derandomize=True, max_examples=50)
@given(counts, gaps, gaps)
def test_one_long_step_equals_two_short_ones(inputs, first, second):
    state = fed(AT_REST, inputs)
    twice, once = carried(carried(state, first), second), carried(state, first + second)
    assert [twice[channel].level for channel in Channel] == pytest.approx([once[c].level for c in Channel])


@settings(derandomize=True, max_examples=50)
@given(counts)
def test_crossings_come_when_foretold_and_end_when_nothing_new_happens(inputs):
    state, frames = fed(AT_REST, inputs), 0
    while (wait := until_crossing(state)) is not None:
        assert wait < timedelta(seconds=2) or crossed(carried(state, wait - timedelta(seconds=1))) is None
        state = fed(carried(state, wait + timedelta(seconds=1)), {**inputs, Channel.TURNS: 0})
        state, frames = discharged(state, crossed(state)), frames + 1
        assert frames <= 3 * len(Channel)


def test_a_turn_ends_habituation():
    standing = {**NOTHING, Channel.DIRECTIONS: 1}
    tired = discharged(fed(AT_REST, standing), Channel.DIRECTIONS)
    assert until_crossing(fed(tired, standing)) is None
    assert until_crossing(fed(tired, {**standing, Channel.TURNS: 1})) == timedelta(hours=1)
