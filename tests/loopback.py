"""Importing this makes the process refuse every host but the loopback one."""

import ipaddress
import sys

foreign_hosts = []


def _refuse_foreign_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    try:
        is_local = host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = False
    if not is_local:
        foreign_hosts.append(host)
        raise RuntimeError(f"a test tried to reach {host}")


sys.addaudithook(_refuse_foreign_hosts)
