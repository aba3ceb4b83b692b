"""Throw-away certificates for a broker on loopback."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def issue(folder, address="127.0.0.1", days_left=30, new_key=new_key):
    """Paths of a new authority's certificate, the broker's certificate, and the broker's key."""
    folder.mkdir(exist_ok=True)
    authority_key, key = new_key(), new_key()

    def signed(name, public_key, extension, days):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=authority"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=public_key,
            serial_number=x509.random_serial_number(),
            not_valid_before=datetime.now(UTC) - timedelta(days=60),
            not_valid_after=datetime.now(UTC) + timedelta(days=days),
        )
        return (
            builder.add_extension(extension, False).sign(authority_key, SHA256()).public_bytes(Encoding.PEM)
        )

    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))])
    files = {
        folder / "ca.crt": signed(
            "authority", authority_key.public_key(), x509.BasicConstraints(True, None), 30
        ),
        folder / "broker.crt": signed("broker", key.public_key(), names, days_left),
        folder / "broker.key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    }
    for path, data in files.items():
        path.write_bytes(data)
    return tuple(files)
