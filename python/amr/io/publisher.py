"""Results as JSON on a ZeroMQ PUB socket."""

import threading

import zmq

from ..errors import AmrError
from .text import Report, json_line

BACKLOG = 10_000  # messages kept for each subscriber; one that falls further behind misses some
LINGER_MS = 1000  # how long closing waits for them to leave
LONGEST_SUBSCRIPTION = 1024  # bytes; nothing else ever comes in


def endpoint(address: str | int) -> str:
    """A port alone means loopback, and HOST:PORT means TCP."""
    text = str(address).strip().replace("localhost:", "127.0.0.1:")  # ZeroMQ binds to no host names
    if "://" not in text:
        host, _, port = text.rpartition(":")
        text = f"tcp://{host or '127.0.0.1'}:{port}"
    port = text.rpartition(":")[2]
    if text.startswith("tcp://") and port != "*" and not (port.isdecimal() and int(port) < 1 << 16):
        raise AmrError(f"{address!r} is not a ZeroMQ address; give a port up to 65535, or tcp://HOST:PORT")
    return text


class Publisher:
    """Sends each result as one message of one JSON object. It never waits for a subscriber."""

    def __init__(self, address: str | int) -> None:
        wanted = endpoint(address)
        self._context, self._lock = zmq.Context(), threading.Lock()
        self._socket = self._context.socket(zmq.PUB)
        self._socket.sndhwm, self._socket.linger = BACKLOG, LINGER_MS
        self._socket.maxmsgsize = LONGEST_SUBSCRIPTION
        try:
            self._socket.bind(wanted)
        except zmq.ZMQError as error:
            self.close()
            raise AmrError(f"cannot publish on {wanted}: {zmq.strerror(error.errno)}") from error
        self.address: str = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(self, result: Report) -> None:
        with self._lock:
            self._socket.send_string(json_line(result))

    def close(self) -> None:
        with self._lock:
            self._socket.close()
            self._context.term()
