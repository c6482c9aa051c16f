"""From detected beats to the intervals that a heart rate may rest on.

The detector adapts within seconds, so it can learn an artefact. These stages keep a longer memory
of the wearer. `template` remembers their beat. `acceptance` believes an unexpected interval only
where the ECG is clean. Where no interval is believed, `comb` looks for the remembered beat
repeating under the noise. `fast_waves` notices a rhythm with no sharp beats at all. `footfall`
refuses what is locked to the steps, and `follow` drives them all.

The numbers are assumptions, settled on real runners' ECG and on bench signals.

Positions and lengths are in samples at about 130 Hz, counted from the start of the stream.
"""
