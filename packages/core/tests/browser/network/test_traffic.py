import pytest

from probant_core._browser.network.traffic import Traffic
from probant_core._schema.facts import Request


@pytest.fixture
def traffic():
    return Traffic()


def send(traffic, now, url="/a", **fields):
    request = Request(url=url, **fields)
    traffic.request_started(request, now)
    return request


def turns(traffic, urls, start=0.0, pause=0.2, **fields):
    """Whether each of these requests, made one after another, was waited for."""
    waited = []
    for number, url in enumerate(urls):
        now = start + number * pause
        request = send(traffic, now, url, **fields)
        waited.append(request in traffic.awaited(now))
        traffic.request_ended(request, now)
    return waited


@pytest.mark.parametrize(("kind", "waits"), [("fetch", False), ("xhr", True), ("script", True), ("document", True)])
def test_a_fetch_is_over_at_its_headers(traffic, kind, waits):
    traffic.response_received(send(traffic, 0, kind=kind), 0.1)
    assert bool(traffic.awaited(0.2)) is waits


@pytest.mark.parametrize("kind", ["media", "eventsource"])
def test_streams_hold_nothing_up(traffic, kind):
    send(traffic, 0, kind=kind)
    assert (traffic.awaited(0, to_the_end=True), traffic.unanswered(), traffic.changes) == ([], [], 0)


def test_a_slow_picture_is_waited_for_only_at_the_end(traffic):
    picture = send(traffic, 0, kind="image")
    assert [traffic.awaited(0.5), traffic.awaited(2), traffic.awaited(2, to_the_end=True)] == [[picture], [], [picture]]


@pytest.mark.parametrize("url", ["/a", "/a?since=170000000000{}", "/a?_={}", "/a?r=0.12345678{}"])
def test_the_fourth_turn_is_a_poll(traffic, url):
    assert turns(traffic, map(url.format, range(5))) == [True, True, True, False, False]


def test_different_requests_are_no_poll(traffic):
    assert all(turns(traffic, (f"/a?page={number}" for number in range(9))))


def test_nor_are_many_at_once(traffic):
    requests = [send(traffic, 0) for _ in range(9)]
    assert traffic.awaited(0) == requests


def test_a_poll_may_overlap_itself(traffic):
    requests = [send(traffic, number * 0.2) for number in range(5)]
    assert traffic.awaited(1) == requests[:3]
    assert traffic.unanswered() == requests[:3]


def test_an_action_may_send_what_a_poll_does(traffic):
    turns(traffic, ["/a"] * 5)
    traffic.action_started()
    assert turns(traffic, ["/a"] * 2, start=1) == [True, False]


def test_a_poll_that_an_action_started_gets_time_to_end(traffic):
    traffic.action_started()
    turns(traffic, ["/a"] * 4)
    young, _ = send(traffic, 1), send(traffic, 5)
    assert (traffic.awaited(5), traffic.awaited(5, to_the_end=True)) == ([], [young])


def test_one_that_was_running_does_not(traffic):
    turns(traffic, ["/a"] * 2)
    traffic.action_started()
    turns(traffic, ["/a"] * 4, start=1)
    send(traffic, 2)
    assert not traffic.has_finite_poll()


def test_a_long_poll_is_waited_for_once_whatever_its_cursor(traffic):
    first = send(traffic, 0, "/a?cursor=x")
    traffic.stop_waiting_for([first])
    assert (traffic.awaited(3), traffic.unanswered()) == ([], [first])
    traffic.request_ended(first, 9)
    assert turns(traffic, ["/a?cursor=y", "/a?cursor=z"], start=9) == [False, False]


def test_another_operation_is_not_its_next_turn(traffic):
    first = send(traffic, 0, method="POST", sent='{"query": "query News { news }"}')
    traffic.stop_waiting_for([first])
    traffic.request_ended(first, 9)
    assert turns(traffic, ["/a"], start=9, method="POST", sent='{"query": "mutation Save { save }"}') == [True]


def test_a_slow_save_is_waited_for_each_time(traffic):
    traffic.action_started()
    first = send(traffic, 0, method="POST")
    traffic.stop_waiting_for([first])
    traffic.request_ended(first, 9)
    traffic.action_started()
    assert turns(traffic, ["/a"], start=9, method="POST") == [True]
