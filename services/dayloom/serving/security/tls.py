"""Server certificates that reload without a restart."""

import logging
import ssl
from pathlib import Path
from typing import NamedTuple

import grpc

from dayloom.errors import InputError
from dayloom.serving.settings import Settings

log = logging.getLogger(__name__)


class _Pems(NamedTuple):
    certificate: bytes
    private_key: bytes
    client_ca: bytes | None


class _TlsFiles:
    def __init__(self, *, certificate: Path, private_key: Path, client_ca: Path | None) -> None:
        self._certificate = certificate
        self._private_key = private_key
        self._client_ca = client_ca
        self._last_read = self._read()
        self.first_configuration = self._configuration(self._last_read)

    def configuration_if_changed(self) -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. None tells it to keep what it has."""
        try:
            pems = self._read()
            if pems != self._last_read:
                self._last_read = pems  # Even if they are faulty, so that the fault is logged once.
                return self._configuration(pems)
        except OSError as error:
            log.error("keeping the earlier certificate: %s", error)
        return None

    def _read(self) -> _Pems:
        return _Pems(
            private_key=self._private_key.read_bytes(),
            certificate=self._certificate.read_bytes(),
            client_ca=self._client_ca.read_bytes() if self._client_ca else None,
        )

    def _configuration(self, pems: _Pems) -> grpc.ServerCertificateConfiguration:
        # gRPC reports a key that does not fit its certificate only by failing each handshake.
        check = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        check.load_cert_chain(self._certificate, self._private_key, password="")
        if self._client_ca:
            check.load_verify_locations(self._client_ca)
        return grpc.ssl_server_certificate_configuration(
            [(pems.private_key, pems.certificate)], root_certificates=pems.client_ca
        )


def server_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    """None where the settings ask for no TLS."""
    certificate = settings.tls_certificate
    private_key = settings.tls_private_key
    client_ca = settings.tls_client_ca
    if not (certificate or private_key or client_ca):
        return None
    if not certificate or not private_key:
        raise InputError("TLS needs both --tls-certificate and --tls-private-key")
    try:
        files = _TlsFiles(certificate=certificate, private_key=private_key, client_ca=client_ca)
    except OSError as error:
        raise InputError(f"the TLS files cannot be used ({certificate}): {error}") from error
    return grpc.dynamic_ssl_server_credentials(
        files.first_configuration,
        files.configuration_if_changed,  # type: ignore[arg-type]
        require_client_authentication=client_ca is not None,
    )
