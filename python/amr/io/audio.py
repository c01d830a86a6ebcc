"""FLAC, MP3, Ogg, AU and whatever else libsndfile decodes."""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from ..errors import refusing
from .sample_formats import SampleFormat
from .span import CHUNK_SAMPLES, Span, Stored, decoded

SUFFIXES = (".flac", ".mp3", ".ogg", ".oga", ".opus", ".au", ".snd", ".aif", ".aiff", ".aifc", ".caf", ".w64")
MAGIC = (b"fLaC", b"OggS", b".snd", b"dns.", b"caff", b"riff.\x91\xcf\x11", b"ID3\2", b"ID3\3", b"ID3\4")


def read_audio(stored: Stored) -> Span:
    import soundfile

    class Sound(soundfile.SoundFile):
        def seekable(self) -> bool:
            """Otherwise soundfile seeks after every read, which makes the MP3 decoder lose its bit reservoir."""
            return False

    def blocks() -> Generator[bytes, None, None]:
        with stored.open() as file, Sound(file) as sound:
            while len(block := sound.read(CHUNK_SAMPLES, "float32")):
                yield block.astype(np.dtype("<f4"), copy=False).tobytes()

    with refusing(f"{stored.path} is not audio that libsndfile can read"), stored.open() as file:
        with closing(Sound(file)) as sound:
            rate, channels = sound.samplerate, sound.channels
    samples, damage = decoded(stored.path, blocks)
    return Span(samples, SampleFormat("<f4", False, channels), [(0, samples.size)], float(rate), damage=damage)
