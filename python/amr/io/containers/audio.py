"""FLAC, MP3, Ogg, AU and whatever else libsndfile decodes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import AmrError
from ..sample_formats import SampleFormat
from ..span import Layout, Span
from ..stored import Blocks, Stored, decoded

SUFFIXES = (".flac", ".mp3", ".ogg", ".oga", ".opus", ".au", ".snd", ".aif", ".aiff", ".aifc", ".caf", ".w64")
MAGIC = rb"fLaC|OggS\0|\.snd|dns\.|caff\0|riff\.\x91\xcf\x11|ID3[\x02-\x04]\0|FORM....AIF[FC]|RIFX....WAVE"
LOSSLESS = ("PCM", "FLOAT", "DOUBLE", "ALAC")  # how the names of those codings begin
BLOCK_SAMPLES = 1 << 14  # the block in which a decoder fails is lost


def read_audio(stored: Stored) -> Span:
    import soundfile  # it loads libsndfile, which raw samples do not need

    class Sound(soundfile.SoundFile):
        def seekable(self) -> bool:
            """Otherwise soundfile seeks after every read, which makes the MP3 decoder lose its bit reservoir."""
            return False

    @contextmanager
    def opened() -> Iterator[Sound]:
        """By its path where it has one: an error in a Python file object would be printed, not raised."""
        with stored.open() as file, Sound(file if stored.decoded_as else os.fsencode(stored.path), "r") as sound:
            yield sound

    def blocks() -> Blocks:
        with opened() as sound:
            while len(block := sound.read(BLOCK_SAMPLES, "float32")):
                yield block.astype("<f4", copy=False).tobytes()

    try:
        with opened() as sound:
            rate, channels, is_lossless = sound.samplerate, sound.channels, sound.subtype.startswith(LOSSLESS)
    except soundfile.LibsndfileError as error:
        raise AmrError(f"{stored.path} is not audio that libsndfile can decode: {error.error_string}") from error
    samples = decoded(stored, stored.name, blocks)
    layout = Layout.SOUND_CARD if is_lossless else Layout.LOSSY
    return Span(samples, SampleFormat("<f4", False, channels), [(0, samples.size)], float(rate), layout=layout)
