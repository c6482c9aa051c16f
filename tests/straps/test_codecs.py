import json
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpsjt.errors import PacketError
from cpsjt.straps.codec import Frame, Streams, channel
from cpsjt.straps.codecs import CODECS, movesense, polar, standard


def movesense_reading(reference, payload):
    return movesense.CODEC(Streams()).decode("", bytes([2, reference]) + payload)


def check_command(data, want):
    chosen = {name: values[0] for name, values in polar.decode_settings(data[2:]).items()}
    assert chosen == {name: values[0] for name, values in want["settings"].items()}
    assert polar.encode_command(polar.Opcode(want["op"]), want["type"], chosen) == data


def check_response(data, want):
    response = polar.decode_response(data)
    assert response[:4] == (want["op"], want["type"], want["status"], want["more"])
    assert polar.decode_settings(response.parameters) == {
        k: pytest.approx(v) for k, v in want["settings"].items()
    }


def check_frame(data, want):
    *header, samples = polar.decode_frame(data)
    assert header == [want["type"], want["timestamp_ns"], want["frame_type"]]
    assert samples.tolist() == want["samples"]


def check_heart_rate(data, want):
    assert standard.decode_heart_rate(data) == (
        want["bpm"],
        tuple(rr / 1024 for rr in want["rr_1024"]),
        want["contact"],
    )


def check_text(data, want):
    assert standard.decode_text(data) == want["text"]


def check_battery(data, want):
    assert standard.decode_battery_percent(data) == want["percent"]


def check_movesense_ecg(data, want):
    frame = movesense_reading(movesense.Reference.ECG_MV, data)
    assert (frame.stamp_ns, frame.values.tolist()) == (
        want["timestamp_ms"] * 10**6,
        want["microvolts"],
    )


def check_movesense_acc(data, want):
    frame = movesense_reading(movesense.Reference.ACC, data)
    assert frame.stamp_ns == want["timestamp_ms"] * 10**6
    assert frame.values * 9.80665 == pytest.approx(np.array(want["acc"]), rel=1e-5)


def check_movesense_rate(data, want):
    rate = movesense_reading(movesense.Reference.HEART_RATE, data)
    assert (rate.bpm, rate.rr_s) == (
        pytest.approx(want["bpm"], rel=1e-5),
        tuple(rr / 1000 for rr in want["rr_ms"]),
    )


CHECKS = {
    "pmd_command": check_command,
    "pmd_response": check_response,
    "pmd_frame": check_frame,
    "heart_rate": check_heart_rate,
    "dis_string": check_text,
    "battery": check_battery,
    "gsp_ecg_mv": check_movesense_ecg,
    "gsp_motion": check_movesense_acc,
    "gsp_hr": check_movesense_rate,
}


@pytest.mark.parametrize("kind", CHECKS)
def test_real_bytes(shared, kind):
    vectors = json.loads((shared / "straps/wire-vectors.json").read_text())["vectors"]
    ours = [v for v in vectors if v["kind"] == kind and "IMU" not in v.get("path", "")]
    assert ours
    for vector in ours:
        CHECKS[kind](bytes.fromhex(vector["hex"]), vector["expected"])


LIKELY_STARTS = [b"", b"\2\x5b", b"\2\x5c", b"\2\x5d", b"\2\x5e", b"\3\x5d", b"\x10", b"\xf0"]
LIKELY_STARTS += [
    bytes([kind, *bytes(8), layout]) for kind in (0, 2) for layout in (0, 1, 2, 0x80, 0x81)
]


@settings(max_examples=600)
@given(st.sampled_from(LIKELY_STARTS), st.binary(max_size=80))
def test_arbitrary_bytes_give_a_typed_error_and_no_invented_samples(start, rest):
    data = start + rest
    for codec in CODECS.values():
        for uuid in codec.notify_uuids:
            try:
                reading = codec(Streams()).decode(channel(uuid), data)
            except PacketError:
                continue
            if isinstance(reading, Frame):
                compressed = codec is polar.CODEC and data[9] & 0x80
                assert 0 < reading.values.size <= len(data) * (8 if compressed else 1)
                assert np.isfinite(reading.values).all()


def test_movesense_joins_a_split_packet_and_discards_a_lone_half():
    codec, payload = movesense.CODEC(Streams()), struct.pack("<I48f", 7, *range(48))
    first, second = b"\2\x5d" + payload[:150], b"\3\x5d" + payload[150:]
    assert codec.decode("", first) is None
    assert codec.decode("", second).values.ravel() * 9.80665 == pytest.approx(np.arange(48))
    with pytest.raises(PacketError):
        codec.decode("", second)


def test_polar_settings_continue_over_several_responses():
    dialogue = polar.CODEC.start()
    assert next(dialogue).data == bytes.fromhex("0100")
    assert dialogue.send(bytes.fromhex("f0010000010001")).data is None
    assert dialogue.send(bytes.fromhex("f001000000820001010e00")).data == bytes.fromhex(
        "02000001820001010e00"
    )
