"""The running service: its server, live events, start at login, and health checks."""
