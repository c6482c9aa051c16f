"""The one controller of a heat of tests, and the steps of a visit."""
