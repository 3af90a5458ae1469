"""SplitMix64 random streams (Steele, Lea and Flood, 2014): one word per lane, and vectorizable."""

import math
from typing import Any

import numpy as np

from vehgym.physics.compiler import law

Word = Any  # an unsigned 64-bit integer

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_HALVES, _LOW = np.uint64(0x0000FFFF0000FFFF), np.uint64(0xFFFFFFFF)


@law
def word_at(key: Word, index: Word) -> Word:
    """The stream's word at any position; also the key of a new, independent stream."""
    word = key + (np.uint64(index) + np.uint64(1)) * _GOLDEN
    word = (word ^ (word >> np.uint64(30))) * _MIX_1
    word = (word ^ (word >> np.uint64(27))) * _MIX_2
    return word ^ (word >> np.uint64(31))


@law
def next_word(streams: np.ndarray, lane: int) -> Word:
    word = word_at(streams[lane], 0)
    streams[lane] += _GOLDEN
    return word


@law
def uniform(word: Word) -> float:
    """From 0 up to, but not including, 1."""
    return np.int32(word >> np.uint64(33)) * 2.0**-31


@law
def normal(word: Word) -> float:
    """Mean 0, variance 1: the sum of the word's four quarters. Its tails end at ±3.5."""
    pairs = (word & _HALVES) + ((word >> np.uint64(16)) & _HALVES)
    quarters = np.int32((pairs & _LOW) + (pairs >> np.uint64(32)))
    return (quarters - 2.0 * 65535.0) * (math.sqrt(3.0) / 65536.0)
