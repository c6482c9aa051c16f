"""The demo and simulated studies, run through the real station."""
