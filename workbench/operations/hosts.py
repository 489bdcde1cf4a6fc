"""The names under which a server may be reached."""

import socket
from ipaddress import ip_address

import psutil

LOOPBACK = "127.0.0.1"
EVERYWHERE = "0.0.0.0"


def names_of(host: str) -> list[str]:
    """The first is the one to put in links. Any other name is refused: a stranger's could be made to point here."""
    if host != EVERYWHERE:
        return [host]

    cards = psutil.net_if_addrs().values()
    addresses = [ip_address(one.address) for card in cards for one in card if one.family == socket.AF_INET]
    addresses.sort(key=lambda address: (address.is_loopback, address.is_link_local))
    return [*map(str, addresses), socket.gethostname(), f"{socket.gethostname()}.local"]


def is_local(host: str) -> bool:
    return host == "localhost" or host.startswith("127.")
