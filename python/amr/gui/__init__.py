"""The waterfall window. Only `window` imports Qt."""
