"""The client's rules, with a fake resolver, transport and clock. Nothing here opens a socket."""

import pytest

from surveyapp.services.client import Client, Limits
from surveyapp.services.failures import BadReply, NotAllowed, Throttled, Unreachable
from surveyapp.services.pace import Pace
from surveyapp.services.transport import NotConnected, Reply

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


class Network:
    def __init__(self, *replies, allowed=(), **hosts):
        self.replies, self.sent, self.resolved, self.time = list(replies), [], [], 0.0
        self.hosts = {"papers": [PUBLIC], "mirror": [OTHER_PUBLIC], "inside": ["10.0.0.5"], **hosts}
        self.client = Client(allowed, self.resolve, self.send, Pace(lambda: self.time, self.sleep))

    def resolve(self, host, port):
        self.resolved.append(host)
        return self.hosts.get(host.removesuffix(".test"), [])

    def send(self, request, address):
        self.sent.append((request, address))
        reply = self.replies.pop(0) if self.replies else (200, {})
        if isinstance(reply, Exception):
            raise reply
        return Reply(request.target, *reply, b"{}")

    def sleep(self, seconds):
        self.time += seconds

    def get(self, url="https://papers.test/a", interval=0, **options):
        return self.client.request("GET", url, Limits(interval=interval), **options)


def to(location):
    return 302, {"location": location}


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "224.0.0.1"],
        *["::1", "::", "fe80::1", "fec0::1", "fd00::1", "ff02::1", "::10.0.0.1"],
        *["::ffff:127.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"],
    ],
)
def test_a_host_with_any_address_that_is_not_public_is_not_contacted(address):
    network = Network(papers=[PUBLIC, address])
    with pytest.raises(NotAllowed, match="SURVEYAPP_FETCH_ALLOW"):
        network.get()
    assert network.sent == []


def test_it_connects_to_the_address_that_it_checked():
    network = Network()
    assert network.get().json() == {}
    ((request, address),) = network.sent
    assert (address, request.target.host, network.resolved) == (PUBLIC, "papers.test", ["papers.test"])


def test_the_next_address_is_tried_when_one_takes_no_connection():
    network = Network(NotConnected(), papers=[OTHER_PUBLIC, PUBLIC])
    assert network.get().status == 200
    assert [address for _, address in network.sent] == [OTHER_PUBLIC, PUBLIC]


@pytest.mark.parametrize("url", ["file:///a", "ftp://papers.test/", "https://", "https://a:b@papers.test", "http://[x"])
def test_only_web_addresses_are_asked_for(url):
    network = Network(to(url if url != "https://" else "gopher://papers.test"))
    for start in (url, "https://papers.test"):
        with pytest.raises(NotAllowed):
            network.get(start)
    assert len(network.sent) == 1


def test_an_unknown_host_is_named():
    with pytest.raises(Unreachable, match=r"nowhere\.test was not found"):
        Network().get("https://nowhere.test")


def test_the_operator_may_allow_or_set_a_private_host():
    assert Network(allowed={"inside.test"}).get("http://INSIDE.test:8080/").status == 200
    assert Network(to("/b")).get("http://inside.test/a", trusted=True).target.path == "/b"


@pytest.mark.parametrize("start", ["https://papers.test", "http://inside.test:81"])
def test_each_redirect_is_checked_even_from_a_trusted_address(start):
    network = Network(to("https://mirror.test/"), to("http://inside.test/"))
    with pytest.raises(NotAllowed, match=r"inside\.test"):
        network.get(start, trusted=True)
    assert len(network.sent) == 2


def test_redirects_end():
    with pytest.raises(BadReply, match="more than 5 times"):
        Network(*[to("/again")] * 6).get()


def test_a_token_follows_no_redirect():
    network = Network(to("/b"), to("https://mirror.test/c"))
    network.get(token="heron-41")
    assert [request.headers.get("Authorization") for request, _ in network.sent] == ["Bearer heron-41", None, None]
    assert "heron-41" not in repr(network.sent)


def test_a_token_cannot_add_a_header():
    with pytest.raises(NotAllowed, match="token"):
        Network().get(token="a\r\nHost: b")


def test_a_body_follows_no_redirect():
    network = Network((307, {"location": "https://mirror.test"}))
    with pytest.raises(BadReply, match="redirect"):
        network.client.request("POST", "https://papers.test", Limits(), body=b"tags")
    assert len(network.sent) == 1


def test_each_host_has_its_own_rate():
    network = Network()
    for url in ["https://papers.test/1", "https://mirror.test", "https://papers.test/2", "https://papers.test/3"]:
        network.get(url, interval=3)
    assert network.time == 6


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_pause_is_waited_out(status):
    network = Network((status, {"retry-after": "4"}))
    assert (network.get().status, network.time) == (200, 4)


@pytest.mark.parametrize(
    ("headers", "seconds"), [({"retry-after": "600"}, 600), ({"retry-after": "soon"}, 60), ({}, 60)]
)
def test_a_long_pause_is_reported_and_kept(headers, seconds):
    network = Network((429, headers))
    for _ in range(2):
        with pytest.raises(Throttled) as caught:
            network.get()
    assert (caught.value.seconds, len(network.sent)) == (seconds, 1)
    network.sleep(seconds)
    assert network.get().status == 200


def test_a_host_that_always_asks_for_a_pause_is_given_up():
    network = Network(*[(429, {"retry-after": "1"})] * 9)
    with pytest.raises(Throttled):
        network.get()
    assert len(network.sent) == 3
