"""Records as bytes: what is packed comes back, and anything else is refused in one sentence."""

import io
import json
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pytest

from ava_engine.arrays import pack, unpack
from ava_engine.errors import BadInput
from ava_engine.values import Floats, State


@dataclass(frozen=True)
class Part:
    count: int
    is_kept: bool = False


@dataclass(frozen=True)
class Whole:
    name: str = ""
    parts: tuple[Part, ...] = ()
    level: float | None = None
    taper: Literal["povey", "hamming"] = "povey"
    state: State = State.OWNER
    samples: Floats | None = None
    by_name: dict[str, Floats] = field(default_factory=dict)


def archive(outline, save=np.savez, **arrays):
    text = outline if isinstance(outline, str) else json.dumps(outline)
    buffer = io.BytesIO()
    save(buffer, outline=np.frombuffer(text.encode(), np.uint8), **arrays)
    return buffer.getvalue()


def test_a_record_comes_back_with_its_types():
    whole = Whole("ë", (Part(np.int64(3), np.True_),), np.float32(0.5), "hamming", State.DEAF)
    found = unpack(Whole, pack(whole))
    assert found == whole
    assert found.state is State.DEAF


def test_arrays_keep_their_shape_and_precision():
    samples = np.arange(6, dtype=np.float16).reshape(2, 3)
    found = unpack(Whole, pack(Whole(samples=samples, by_name={"same": samples})))
    np.testing.assert_array_equal(found.samples, samples, strict=True)
    np.testing.assert_array_equal(found.by_name["same"], samples, strict=True)


def test_a_field_that_an_older_record_lacks_takes_its_default():
    assert unpack(Whole, archive({"parts": [{"count": 1}]})) == Whole(parts=(Part(1),))


MALFORMED = {
    "empty": b"",
    "cut off": pack(Whole())[:-30],
    "deep": archive("[" * 100_000),
    "not a record": archive([1]),
    "unknown field": archive({"colour": "red"}),
    "missing field": archive({"parts": [{}]}),
    "text for a flag": archive({"parts": [{"count": 1, "is_kept": "no"}]}),
    "number for text": archive({"name": 5}),
    "nothing for text": archive({"name": None}),
    "unknown choice": archive({"taper": "square"}),
    "list for an array": archive({"samples": [1.0]}),
    "missing array": archive({"samples": {"$array": "a"}}),
    "array of text": archive({"samples": {"$array": "a"}}, a=np.array(["x"])),
    "pickled array": archive({"samples": {"$array": "a"}}, a=np.array([{}])),
    "array used twice": archive({"by_name": {"a": {"$array": "a"}, "b": {"$array": "a"}}}, a=np.ones(1)),
    "compressed": archive({"samples": {"$array": "a"}}, np.savez_compressed, a=np.zeros(100_000)),
}


@pytest.mark.parametrize("fault", MALFORMED)
def test_a_malformed_record_is_refused_by_name(fault):
    with pytest.raises(BadInput, match=r"^x\.ava is damaged"):
        unpack(Whole, MALFORMED[fault], "x.ava")
