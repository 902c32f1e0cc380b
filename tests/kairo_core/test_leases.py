import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, connections, transaction
from django.db.models import F, Q
from django.utils import timezone

from agent.models import Delivery
from kairo_core.db import leases
from kairo_core.db.leases import LEASE, Retries, claim
from kairo_core.models import Head
from tests.waiting import wait_for


@pytest.fixture
def clock(time_machine):
    """It stands still, so that every worker reads the same time."""
    time_machine.move_to(timezone.now(), tick=False)
    return time_machine


@pytest.fixture
def rows(persona, clock):
    Delivery.objects.bulk_create(Delivery(persona=persona, destination="memory") for _ in range(6))
    return Delivery.objects.all()


def test_a_lease_holds_until_it_lapses_and_its_old_holder_then_changes_nothing(rows, clock):
    first = claim(rows, "due_at")
    clock.shift(LEASE / 2)
    assert first.renew()
    clock.shift(LEASE / 2)
    assert claim(rows, "due_at") is None
    clock.shift(LEASE / 2)
    second = claim(rows, "due_at")
    assert not first.renew()
    assert not first.release(timezone.now(), error="late")
    assert second.release(timezone.now(), attempts=3)
    assert set(rows.values_list("error", "attempts")) == {("", 3)}
    assert claim(rows, "due_at")


def test_workers_whose_clocks_agree_each_hold_only_the_rows_that_they_took(rows):
    keys = sorted(rows.values_list("pk", flat=True))
    one, other = claim(rows.filter(pk__in=keys[:2]), "due_at"), claim(rows, "due_at")
    assert (sorted(one.keys), sorted(other.keys)) == (keys[:2], keys[2:])
    other.release(timezone.now())
    assert sorted(claim(rows, "due_at").keys) == keys[2:]
    assert claim(rows.none(), "due_at") is None


@pytest.mark.parametrize(
    "wanted", [{"status": "pending"}, {"persona__slug": "kairo"}], ids=["plain", "joined"]
)
def test_racing_workers_take_each_row_once(transactional_db, rows, clock, wanted):
    together = threading.Barrier(4, timeout=30)

    def work(_):
        with closing(connections["default"]):
            connection.ensure_connection()
            together.wait()
            lease = claim(rows.filter(**wanted), "due_at", attempts=F("attempts") + 1)
            return lease.keys if lease else []

    with ThreadPoolExecutor(4) as pool:
        for attempt in range(1, 11):
            taken = sorted(key for keys in pool.map(work, range(4)) for key in keys)
            assert [(key, attempt) for key in taken] == sorted(rows.values_list("pk", "attempts"))
            clock.shift(LEASE)


def test_a_row_with_no_time_is_taken_only_on_request(persona):
    assert claim(Head.objects.all(), "fence") is None
    assert claim(Head.objects.all(), "fence", or_if=Q(fence=None)).keys == [persona.pk]


def test_a_lease_outlives_a_renewal_that_was_rolled_back(rows, clock):
    lease = claim(rows, "due_at")
    clock.shift(1)
    with transaction.atomic():
        lease.renew()
        transaction.set_rollback(True)
    assert lease.renew()


def test_a_kept_lease_is_renewed_even_after_a_database_fault(transactional_db, rows, clock, monkeypatch):
    monkeypatch.setattr(leases, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0)
    faults = [OperationalError()]

    def watch(_):
        if faults:
            raise faults.pop()

    with claim(rows, "due_at").kept(watch):
        clock.shift(LEASE / 2)
        wait_for(lambda: rows.first().due_at == timezone.now() + LEASE)
    assert not faults


def test_pauses_double_up_to_a_limit(clock):
    retries = Retries(most=9, first_pause=timedelta(seconds=2), doublings=2)
    assert [(retries.next_try(n) - timezone.now()).seconds for n in range(1, 6)] == [2, 4, 8, 8, 8]
