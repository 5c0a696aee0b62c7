"""The ``fda-core`` command."""

from fda_core.cli.commands import app, main

__all__ = ["app", "main"]
