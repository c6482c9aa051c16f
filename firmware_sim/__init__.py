"""A virtual athlete, the firmware of the straps they wear, and the links that carry it.

Nothing here imports cpsjt, so these encoders check its decoders independently.
"""
