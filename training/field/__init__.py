"""The generator and the recipe of the `field` model."""
