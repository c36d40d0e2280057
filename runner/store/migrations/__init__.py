"""The stored format. Each numbered folder is one version: add a folder, and never change a released one."""

from .reading import scripts

__all__ = ["scripts"]
