"""A study's folder, its roster, and work on many people or files at once."""
