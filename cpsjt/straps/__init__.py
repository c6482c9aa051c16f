"""Chest straps: the Bluetooth client, and one codec without I/O for each make."""
