import hmac
import struct

from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st

from device.formats.messages import MAX_BODY_BYTES, MAX_MESSAGE_BYTES, TICKET_BYTES, TO_DOOR, TO_HOST
from device.link.seal import Seal
from host.link.cipher import aes
from tests.support.stand_ins import KEY

IV = bytes(range(100, 116))


def sealed_by_cryptography(key, direction, context, iv, plain):
    padder = padding.PKCS7(128).padder()
    encryptor = Cipher(algorithms.AES(key[16:]), modes.CBC(iv)).encryptor()
    body = encryptor.update(padder.update(plain) + padder.finalize()) + encryptor.finalize()
    associated = bytes([1, direction]) + context
    tag = hmac.digest(key[:16], associated + iv + body + struct.pack(">Q", 8 * len(associated)), "sha256")
    return associated[:2] + iv + body + tag[:16]


def exactly(size):
    return st.binary(min_size=size, max_size=size)


@given(exactly(32), st.binary(max_size=16), exactly(16), st.binary(max_size=300))
def test_agrees_with_cryptography(key, context, iv, plain):
    expected = sealed_by_cryptography(key, TO_HOST, context, iv, plain)
    assert Seal(key, aes).close(TO_HOST, context, iv, plain) == expected
    assert Seal(key, aes).open(TO_HOST, context, expected) == plain


def test_gives_the_tag_of_rfc_7518_appendix_b1():
    seal, iv = Seal(KEY, aes), bytes.fromhex("1af38c2dc2b96ffdd86694092341bc04")
    plain = (
        b"A cipher system must not be required to be secret, "
        b"and it must be able to fall into the hands of the enemy without inconvenience"
    )
    body = seal.close(TO_DOOR, b"", iv, plain)[18:-16]
    tag = seal._tag(b"The second principle of Auguste Kerckhoffs", iv, body)
    assert tag.hex() == "652c3fa36b0a7c5b3219fab3a30bc1c4"


def test_micropython_agrees_with_cryptography(micropython):
    plain = bytes(range(256)) * 7
    expected = sealed_by_cryptography(KEY, TO_DOOR, b"why", IV, plain)
    printed = micropython(f"""
        from cryptolib import aes
        from device.link.seal import Seal
        seal = Seal({KEY!r}, aes)
        print(seal.close({TO_DOOR}, b"why", {IV!r}, {plain!r}).hex())
        print(bytes(seal.open({TO_DOOR}, b"why", {expected!r})).hex())
    """)
    assert printed.split() == [expected.hex(), plain.hex()]


def test_any_change_is_refused():
    seal = Seal(KEY, aes)
    message = seal.close(TO_DOOR, b"", IV, b"seventeen bytes..")
    for bit in range(8 * len(message)):
        altered = (int.from_bytes(message) ^ 1 << bit).to_bytes(len(message))
        assert seal.open(TO_DOOR, b"", altered) is None, bit
    for length in range(len(message)):
        assert seal.open(TO_DOOR, b"", message[:length]) is None, length
    assert seal.open(TO_DOOR, b"", message + bytes(16)) is None
    assert seal.open(TO_HOST, b"", message) is None
    assert seal.open(TO_DOOR, b"another request", message) is None


def test_the_largest_body_fits_a_message():
    plain = bytes(TICKET_BYTES + 1 + MAX_BODY_BYTES)
    assert len(Seal(KEY, aes).close(TO_DOOR, b"", IV, plain)) <= MAX_MESSAGE_BYTES
