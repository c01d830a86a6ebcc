"""Samples as they arrive through a pipe, or over ZeroMQ from another flowgraph.

Each reader yields chunks and, before a chunk that has any, its radio tags. It yields an empty chunk after a short
wait in vain, so that its caller is never stuck.
"""

import os
import select
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pmt

from ..errors import AmrError
from .sample_formats import SampleFormat

Tags = dict[str, Any]  # values are PMTs
NOTHING = np.zeros(0, np.complex64)
WAIT_SECONDS = 0.5
READ_BYTES = 1 << 20
BACKLOG, LONGEST_MESSAGE = 256, 1 << 26  # ZeroMQ messages, and bytes in one
TAG_HEADER, TAG_MAGIC = struct.Struct("<3sQQ"), b"\xf0\x5f\x01"  # of gr-zeromq's "Pass Tags"; then offset and count


def read_pipe(path: Path | None, sample_format: SampleFormat) -> Iterator[np.ndarray]:
    """From a named pipe, or from standard input if `path` is None."""
    descriptor = os.dup(0) if path is None else os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # not waiting for a writer
    rest, heard = b"", False
    with os.fdopen(descriptor, "rb"):
        while True:
            if not select.select([descriptor], [], [], WAIT_SECONDS)[0]:
                yield NOTHING
                continue
            if not (data := os.read(descriptor, READ_BYTES)):
                break
            data, heard = rest + data, True
            whole = len(data) - len(data) % sample_format.bytes
            rest = data[whole:]
            yield sample_format.decode(np.frombuffer(data, np.uint8, whole))
    if not heard:
        raise AmrError(f"{path or 'standard input'} ended before any samples came")


def _split_header(message: bytes) -> tuple[int | None, dict[int, Tags], bytes]:
    """The number of the first sample if the message says it, the radio tags by sample number, and the samples."""
    if not message.startswith(TAG_MAGIC) or message[15:19] != bytes(4):  # the high half of the count of tags
        return None, {}, message
    _, first, count = TAG_HEADER.unpack_from(message)
    rest = message[TAG_HEADER.size :]
    tags: dict[int, Tags] = {}
    for _ in range(count):
        offset, rest, fields = int.from_bytes(rest[:8], "little"), rest[8:], []
        for _ in ("key", "value", "source"):
            if not rest:
                raise RuntimeError("they are cut short")
            fields.append(pmt.deserialize_str(rest))
            rest = rest[len(pmt.serialize_str(fields[-1])) :]
        if str(fields[0]).startswith("rx_"):
            tags.setdefault(offset, {})[str(fields[0])] = fields[1]
    return first, tags, rest


def _messages(address: str) -> Iterator[bytes | None]:
    import zmq

    # Only the socket whose kind suits the sender's completes the handshake.
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber, context.socket(zmq.PULL) as puller:
        subscriber.subscribe(b"")
        sockets = [subscriber, puller]
        for socket in sockets:
            socket.rcvhwm, socket.maxmsgsize, socket.linger = BACKLOG, LONGEST_MESSAGE, 0
            try:
                socket.connect(address)
            except zmq.ZMQError as error:
                raise AmrError(f"cannot connect to {address}: {zmq.strerror(error.errno)}") from error
        while not (ready := zmq.select(sockets, [], [], WAIT_SECONDS)[0]):
            yield None
        (puller if ready[0] is subscriber else subscriber).close()
        while True:
            yield ready[0].recv_multipart()[-1] if ready[0].poll(int(WAIT_SECONDS * 1000)) else None  # after any key


def read_zmq(address: str, sample_format: SampleFormat) -> Iterator[np.ndarray | Tags]:
    """From GNU Radio's ZMQ PUB Sink or ZMQ PUSH Sink, whether or not it passes tags."""
    expected = None
    for message in _messages(address):
        if message is None:
            yield NOTHING
            continue
        try:
            first, tags, data = _split_header(message)
        except (RuntimeError, ValueError, MemoryError) as error:
            raise AmrError(f"{address} sent tags that cannot be read: {error}") from error
        if len(data) % sample_format.bytes:
            raise AmrError(f"{address} sent {len(data)} bytes, which is no whole number of samples; check --format")
        samples, done = sample_format.decode(np.frombuffer(data, np.uint8)), 0
        if first is not None:
            if expected not in (None, first):
                yield {"rx_rate": pmt.PMT_NIL}  # a repeated tag says that samples were lost; `StatedTuning` fills it
            expected = first + len(samples)
            for offset, change in sorted(tags.items()):
                yield samples[done : (done := max(offset - first, done))]
                yield change
        yield samples[done:]
