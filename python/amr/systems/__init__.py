"""The catalogue of radio systems, which is data, and the confirmers that check a signal against an entry."""
