"""Zone durations as a researcher would script them: `python peers.py sleepecg|neurokit2 FOLDER`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

RATE_HZ, ANAEROBIC_BPM = 130, 160


def r_peaks(peer: str, ecg: np.ndarray) -> np.ndarray:
    if peer == "sleepecg":
        import sleepecg

        return sleepecg.detect_heartbeats(ecg, RATE_HZ)
    import neurokit2

    _, found = neurokit2.ecg_peaks(neurokit2.ecg_clean(ecg, RATE_HZ), RATE_HZ)
    return found["ECG_R_Peaks"]


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[2]).iterdir()):
        ecg = pd.read_csv(path, sep=";", usecols=["ecg [uV]"]).to_numpy(float)[:, 0]
        rr_s = pd.Series(np.diff(r_peaks(sys.argv[1], ecg)) / RATE_HZ)
        bpm = 60 / rr_s.rolling(9, center=True, min_periods=1).median()
        print(
            path.name, bpm.max(), rr_s[bpm < ANAEROBIC_BPM].sum(), rr_s[bpm >= ANAEROBIC_BPM].sum()
        )
