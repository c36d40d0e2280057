"""Once imported, this process can look up and connect to nothing but loopback."""

import ipaddress
import os
import sys

RECORD = "LOOPBACK_ONLY_RECORD"


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def audit(event, args):
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if not is_loopback(host):
        # Recorded as well as raised, since an SDK may swallow the error.
        with open(os.environ.get(RECORD, os.devnull), "a") as record:
            print(host, file=record)
        raise OSError(f"tests may not reach {host}")


sys.addaudithook(audit)
