from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory, force_authenticate
from rest_framework.views import APIView

from agent.interfaces import rates
from agent.interfaces.rates import TooFast, admit_turn


class Turns(APIView):
    throttle_scope = "turns"

    def get(self, request):
        return Response()

    post = get


def call(method, user):
    request = APIRequestFactory().generic(method, "/")
    force_authenticate(request, user)
    return Turns.as_view()(request)


def use_up_turns(user):
    for _ in range(120):
        admit_turn(user)


def test_the_socket_and_the_api_share_one_users_120_turns(ada, owner):
    use_up_turns(ada)
    with pytest.raises(TooFast, match="120 turns a minute"):
        admit_turn(ada)
    refused = call("POST", ada)
    assert refused.status_code == 429
    assert "120 turns" in refused.data["detail"]
    assert 1 <= int(refused["Retry-After"]) <= 60
    assert call("GET", ada).status_code == call("POST", owner).status_code == 200


@pytest.mark.embedded_only  # Redis expires keys by its own clock.
def test_the_limit_lifts_after_a_minute(ada):
    use_up_turns(ada)
    with time_machine.travel(timezone.now() + timedelta(seconds=61)):
        assert call("POST", ada).status_code == 200


def test_other_requests_have_their_own_limit(ada, monkeypatch):
    monkeypatch.setattr(rates, "REQUESTS", rates.Rate(2, "requests"))
    assert [call("GET", ada).status_code for _ in range(3)] == [200, 200, 429]


def test_the_limits_can_be_switched_off(ada, settings):
    use_up_turns(ada)
    settings.KAIRO_RATE_LIMITS = False
    admit_turn(ada)
    assert call("POST", ada).status_code == 200
