"""Other apps' recordings. `registry.import_recording` reads any format in `formats`."""
