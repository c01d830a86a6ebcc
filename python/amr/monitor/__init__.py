"""Watching a band for weeks: emitters, the log, alerts and the report."""
