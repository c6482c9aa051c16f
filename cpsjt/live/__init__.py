"""Joins strap, engine, recorder, window and MQTT into a running test."""
