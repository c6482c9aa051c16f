"""Stations and the monitor, over MQTT. A station only publishes: it obeys no message."""
