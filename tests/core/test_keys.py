import hashlib
import hmac
from collections import Counter

import pytest

from aerbench.core.keys import Key, fresh_secret


def test_a_stream_is_shake_256_of_a_keyed_hash_of_the_secret():
    root = hashlib.sha256(b"aerbench secret\0word").digest()
    child = hmac.digest(root, b"str:label", "sha256")
    assert Key.from_secret("word").stream("label").take(20) == hashlib.shake_256(child + bytes(8)).digest(20)


def test_a_stream_gives_the_same_bytes_however_they_are_asked_for():
    whole, pieces = (Key.from_secret("word").stream() for _ in range(2))
    assert whole.take(3000) == b"".join(pieces.take(30) for _ in range(100))


def test_neighbouring_secrets_and_indices_share_no_stream():
    starts = [Key.from_secret(str(seed)).stream(index).take(8) for seed in range(40) for index in range(40)]
    assert len(set(starts)) == len(starts)


def test_labels_that_read_alike_give_different_keys():
    key = Key.from_secret("word")
    assert len({key.child(*labels) for labels in [("ab",), ("a", "b"), (1,), ("1",), (1, 1), (11,)]}) == 6


def test_neither_the_fingerprint_nor_the_repr_shows_the_key():
    key = Key.from_secret("word")
    assert key.fingerprint not in (key.material.hex(), key.child("fingerprint").material.hex())
    assert repr(key) == "Key()"


def test_a_fresh_secret_has_256_bits():
    assert len(bytes.fromhex(fresh_secret())) == 32
    assert fresh_secret() != fresh_secret()


def test_draws_are_even_and_include_both_ends():
    stream = Key.from_secret("word").stream()
    counts = Counter(stream.between(-2, 3) for _ in range(6000))
    assert sorted(counts) == [-2, -1, 0, 1, 2, 3]
    assert all(880 < count < 1120 for count in counts.values())


def test_every_order_of_a_shuffle_is_as_likely():
    stream = Key.from_secret("word").stream()
    counts = Counter(tuple(stream.shuffled("abc")) for _ in range(6000))
    assert len(counts) == 6
    assert all(880 < count < 1120 for count in counts.values())


def test_an_empty_range_is_an_error():
    with pytest.raises(ValueError, match="no integer"):
        Key.from_secret("word").stream().between(3, 2)
