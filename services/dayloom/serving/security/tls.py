"""Server certificates that reload without a restart."""

import logging
import ssl

import grpc

from dayloom.errors import InputError
from dayloom.serving.settings import Settings

Pems = tuple[bytes, bytes, bytes | None]


def server_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    certificate, private_key = settings.tls_certificate, settings.tls_private_key
    client_ca = settings.tls_client_ca
    if not (certificate or private_key or client_ca):
        return None
    if not certificate or not private_key:
        raise InputError("TLS needs both --tls-certificate and --tls-private-key")

    def read() -> Pems:
        return (
            private_key.read_bytes(),
            certificate.read_bytes(),
            client_ca.read_bytes() if client_ca else None,
        )

    def configuration(pems: Pems) -> grpc.ServerCertificateConfiguration:
        # gRPC reports a key that does not fit its certificate only by failing each handshake.
        check = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        check.load_cert_chain(certificate, private_key, password="")
        if client_ca:
            check.load_verify_locations(client_ca)
        return grpc.ssl_server_certificate_configuration([pems[:2]], pems[2])

    try:
        current = read()
        first = configuration(current)
    except OSError as error:
        raise InputError(f"the TLS files cannot be used ({certificate}): {error}") from error

    def before_each_handshake() -> grpc.ServerCertificateConfiguration | None:
        nonlocal current
        try:
            if (pems := read()) != current:
                current = pems
                return configuration(pems)
        except OSError as error:
            logging.getLogger(__name__).error("keeping the earlier certificate: %s", error)
        return None

    return grpc.dynamic_ssl_server_credentials(first, before_each_handshake, bool(client_ca))  # type: ignore[arg-type]
