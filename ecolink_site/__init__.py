"""The Django project: settings, the server, the command line, and what spans the apps."""

__version__ = "0.2.0"
