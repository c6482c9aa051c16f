"""Files: our own sessions, other apps' recordings, users' tables, and exports."""
