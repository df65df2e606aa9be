"""Stands in front of a real broker, to add what it lacks: TLS, SASL and refusals on demand."""

import base64
import hashlib
import hmac
import socket
import socketserver
import struct
import threading
from contextlib import suppress

from kafka.errors import NoError, SaslAuthenticationFailedError
from kafka.protocol.consumer import JoinGroupResponse, OffsetFetchRequest, OffsetFetchResponse
from kafka.protocol.metadata import ApiVersionsResponse
from kafka.protocol.producer import ProduceRequest, ProduceResponse
from kafka.protocol.sasl import (
    SaslAuthenticateRequest,
    SaslAuthenticateResponse,
    SaslHandshakeRequest,
    SaslHandshakeResponse,
)

PRODUCE, METADATA, OFFSET_FETCH, FIND_COORDINATOR, JOIN_GROUP = 0, 3, 9, 10, 11
SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE = 17, 18, 36


class KafkaProxy(socketserver.ThreadingTCPServer):
    """Set `refused_writes` to {topic: error}, or another `refused_…` to an error."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, brokers, tls=None, account=None):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.upstream = ("127.0.0.1", int(brokers.rpartition(":")[2]))
        self.brokers = f"127.0.0.1:{self.server_address[1]}"
        self.tls, self.account = tls, account
        self.refused_writes, self.refused_join, self.refused_offsets = {}, None, None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.is_admitted = self.server.account is None
        with suppress(OSError, EOFError), socket.create_connection(self.server.upstream) as broker:
            self.broker, client = broker, self.request
            if self.server.tls:
                client = self.server.tls.wrap_socket(client, server_side=True)
            with client:
                while True:
                    _send(client, self.answer(_receive(client)))

    def answer(self, request):
        api, self.version, self.correlation = struct.unpack_from(">hhi", request)
        if api in (SASL_HANDSHAKE, SASL_AUTHENTICATE):
            return self.authenticate(api, request)
        if not self.is_admitted and api != API_VERSIONS:
            raise EOFError
        if api == PRODUCE and (refusal := self.refuse_write(request)):
            return refusal
        if api == JOIN_GROUP and self.server.refused_join:
            blank = {"protocol_name": "", "leader": "", "member_id": "", "members": []}
            return self.encode(
                JoinGroupResponse(error_code=self.server.refused_join.errno, **blank)
            )
        if api == OFFSET_FETCH and self.server.refused_offsets:
            code = self.server.refused_offsets.errno
            asked = OffsetFetchRequest.decode(request, self.version, header=True).groups or ()
            Group = OffsetFetchResponse.OffsetFetchResponseGroup
            groups = [Group(group_id=one.group_id, topics=[], error_code=code) for one in asked]
            return self.encode(OffsetFetchResponse(topics=[], error_code=code, groups=groups))
        _send(self.broker, request)
        response = _receive(self.broker)
        if api in (METADATA, FIND_COORDINATOR):
            theirs, ours = self.server.upstream[1], self.server.server_address[1]
            return response.replace(_address(theirs), _address(ours))
        if api == API_VERSIONS and response[4:6] == b"\0\0":
            return self.offer_sasl(response)
        return response

    def encode(self, response):
        if response.header is None:
            response.API_VERSION = self.version
        response.with_header(self.correlation)
        return bytes(response.encode(header=True))

    def refuse_write(self, request):
        topics = ProduceRequest.decode(request, self.version, header=True).topic_data
        errors = [self.server.refused_writes.get(topic.name) for topic in topics]
        if not any(errors):
            return None
        Topic = ProduceResponse.TopicProduceResponse
        Partition, code = Topic.PartitionProduceResponse, next(filter(None, errors)).errno
        refusals = [
            Topic(
                name=topic.name,
                partition_responses=[
                    Partition(index=part.index, error_code=code) for part in topic.partition_data
                ],
            )
            for topic in topics
        ]
        return self.encode(ProduceResponse(responses=refusals))

    def offer_sasl(self, response):
        versions = ApiVersionsResponse.decode(response, self.version, header=True)
        sasl = (SASL_HANDSHAKE, SASL_AUTHENTICATE)
        versions.api_keys = [api for api in versions.api_keys if api.api_key not in sasl] + [
            ApiVersionsResponse.ApiVersion(api_key=key, min_version=0, max_version=1)
            for key in sasl
        ]
        return self.encode(versions)

    def authenticate(self, api, request):
        if api == SASL_HANDSHAKE:
            mechanism = SaslHandshakeRequest.decode(request, self.version, header=True).mechanism
            self.exchange = (_plain if mechanism == "PLAIN" else _scram)(
                mechanism, *self.server.account
            )
            next(self.exchange)
            return self.encode(SaslHandshakeResponse(error_code=0, mechanisms=[mechanism]))
        sent = SaslAuthenticateRequest.decode(request, self.version, header=True).auth_bytes
        try:
            error, reply = NoError, self.exchange.send(bytes(sent).decode())
        except StopIteration as end:
            self.is_admitted = end.value is not None
            error = NoError if self.is_admitted else SaslAuthenticationFailedError
            reply = end.value or ""
        return self.encode(
            SaslAuthenticateResponse(error_code=error.errno, auth_bytes=reply.encode())
        )


def _plain(_, user, password):
    sent = yield
    return "" if sent.split("\0")[1:] == [user, password] else None


def _scram(mechanism, user, password):
    """The server's side of RFC 5802."""
    name, salt = f"sha{mechanism[-3:]}", b"salt"
    first = (yield).removeprefix("n,,")
    fields = dict(field.split("=", 1) for field in first.split(","))
    challenge = f"r={fields['r']}server,s={base64.b64encode(salt).decode()},i=4096"
    final, _, proof = (yield challenge).rpartition(",p=")
    signed = f"{first},{challenge},{final}".encode()
    salted = hashlib.pbkdf2_hmac(name, password.encode(), salt, 4096)
    client_key = hmac.digest(salted, b"Client Key", name)
    signature = hmac.digest(hashlib.new(name, client_key).digest(), signed, name)
    expected = bytes(a ^ b for a, b in zip(client_key, signature, strict=True))
    if fields["n"] != user or base64.b64decode(proof) != expected:
        return None
    ours = hmac.digest(hmac.digest(salted, b"Server Key", name), signed, name)
    return f"v={base64.b64encode(ours).decode()}"


def _address(port):
    return b"127.0.0.1" + port.to_bytes(4, "big")


def _send(connection, frame):
    connection.sendall(len(frame).to_bytes(4, "big") + frame)


def _receive(connection):
    return _exactly(connection, int.from_bytes(_exactly(connection, 4), "big"))


def _exactly(connection, size):
    data = bytearray()
    while len(data) < size:
        if not (more := connection.recv(min(size - len(data), 1 << 20))):
            raise EOFError
        data += more
    return bytes(data)
