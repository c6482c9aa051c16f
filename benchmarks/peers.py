"""Zone durations as a researcher would script them: `python peers.py FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import sleepecg

RATE_HZ = 130
ANAEROBIC_BPM = 160

if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).iterdir()):
        ecg_uv = pd.read_csv(path, sep=";", usecols=["ecg [uV]"]).to_numpy(float)[:, 0]
        r_peaks = sleepecg.detect_heartbeats(ecg_uv, RATE_HZ)
        rr_s = pd.Series(np.diff(r_peaks) / RATE_HZ)
        bpm = 60 / rr_s.rolling(9, center=True, min_periods=1).median()
        aerobic_s = rr_s[bpm < ANAEROBIC_BPM].sum()
        anaerobic_s = rr_s[bpm >= ANAEROBIC_BPM].sum()
        print(path.name, bpm.max(), aerobic_s, anaerobic_s)
