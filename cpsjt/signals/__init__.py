"""Streaming beats, heart rate, steps and movement. No I/O and no clock."""
