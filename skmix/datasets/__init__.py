"""Measured data that comes with the package."""

from skmix.datasets._loaders import load_flash_point, load_pure_flammability, load_shampoo

__all__ = ["load_flash_point", "load_pure_flammability", "load_shampoo"]
