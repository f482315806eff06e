"""The listening socket, and the addresses at which it is reached."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import psutil

from ddz_env import InputError
from ddz_env.errors import whole_number

BACKLOG = 2048


class Listener(socket.socket):
    """The host `::` listens on every address, both IPv6 and IPv4."""

    def __init__(self, host: str, port: int) -> None:
        host, port = host.strip("[]"), whole_number("port", port, 0, 65535)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        both = family == socket.AF_INET6 and not host.strip("0:") and socket.has_dualstack_ipv6()
        try:
            bound = socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=both)
        except (OSError, TypeError) as error:  # TypeError means that the name cannot be encoded.
            cause = getattr(error, "strerror", error)
            raise InputError(f"cannot listen on {host} port {port}: {cause}") from None
        super().__init__(family, socket.SOCK_STREAM, fileno=bound.detach())
        self.setblocking(False)
        self.address, self._takes_ipv4 = ip_address(self.getsockname()[0]), both or family == socket.AF_INET
        if self.address.is_unspecified:
            host = "127.0.0.1" if self._takes_ipv4 else "::1"
        self.host, self.url = host, f"http://{_in_url(host)}:{self.getsockname()[1]}/"

    def network_host(self) -> str | None:
        """The host part of the URL that other machines can use, or None if they cannot reach the server."""
        if not self.address.is_unspecified:
            return None if self.address.is_loopback else _in_url(self.host)
        families = {socket.AF_INET, self.family} if self._takes_ipv4 else {self.family}
        cards_up = {name for name, card in psutil.net_if_stats().items() if card.isup}
        own: list[IPv4Address | IPv6Address] = [
            ip_address(each.address)
            for name, card in psutil.net_if_addrs().items()
            for each in card
            if name in cards_up and each.family in families
        ]
        reachable = [each for each in own if not each.is_loopback and not each.is_link_local]
        return _in_url(str(min(reachable, key=lambda each: each.version))) if reachable else None


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
