"""The waterfall window. `history`, `playback` and `spectrogram` hold its state, and import no Qt."""
