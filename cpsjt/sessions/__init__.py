"""The session file, which holds one test."""
