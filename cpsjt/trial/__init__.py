"""The test itself: its protocol, its state machine and its features. No clock and no devices."""
