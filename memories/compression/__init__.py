"""Compression: proposals to merge facts. Nothing changes until the user accepts one."""
