"""Whole answers: saving them, and decoding them from DeepSeek's web chat."""
