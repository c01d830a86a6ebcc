"""Teaching `field` a user's own classes from a few labelled recordings."""
