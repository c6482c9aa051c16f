"""The R-peak detector's compiled stages, in the order that a sample meets them.

`resampling` brings any rate to about 130 Hz. `filtering` gives the energy in the QRS band and
a wider-band waveform. Each energy peak is a candidate, which `evidence` scores against the
wearer's learnt beat and the noise around it. `rhythm` finds the best-scoring sequence of
candidates, `signal_quality` judges whether that sequence is a heart at all, and `scan` drives them.

Scores are log-odds. `weights` holds the fitted numbers.
Positions and lengths here are in samples.
"""
