from curvezoo.runtime.cli.views.run import show

__all__ = ["show"]
