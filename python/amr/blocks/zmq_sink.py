"""The `zmq_sink` block."""

import weakref

from .result_sink import ResultSink


class zmq_sink(ResultSink):
    """Publishes each result as one JSON object on a ZeroMQ PUB socket. It never waits for a subscriber.

    Message port `result`: from a scanner, a classifier or param_extract.

    address: a port on loopback, or an address to bind such as tcp://*:5556, which anyone on the network can read

        publisher = amr.zmq_sink(5556)
        graph.msg_connect(scanner, "result", publisher, "result")
    """

    def __init__(self, address: str | int = 5556) -> None:
        from ..io.publisher import Publisher  # GRC imports every block when it starts

        publisher = Publisher(address)
        super().__init__("zmq_sink", publisher.send)
        self.address = publisher.address
        # Not in stop(), which locking a flowgraph also calls.
        self.close = weakref.finalize(self, publisher.close)
