"""TLS and passwords are set once, reach every client, and never show."""

import ssl

import pytest
import trustme

from sokuri.embedded import free_ports
from tests.support.kafka_proxy import KafkaProxy
from tests.support.load import Load
from tests.support.servers import redis_server

PASSWORD = "hunter2-비밀"
ASCII_PASSWORD = "hunter2-secret"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """An authority, a certificate each for a server, a client and another host, and a stranger."""
    folder, authority = tmp_path_factory.mktemp("pem"), trustme.CA()
    blobs = {"ca": authority.cert_pem, "stranger": trustme.CA().cert_pem}
    for name, host in [("server", "127.0.0.1"), ("client", "sokuri"), ("elsewhere", "other.test")]:
        blobs[name] = authority.issue_cert(host).private_key_and_cert_chain_pem
    for name, blob in blobs.items():
        blob.write_to_path(folder / name)
    return {name: folder / name for name in blobs}


def terminator(pem, certificate="server", wants_client=False):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem["ca"])
    context.load_cert_chain(pem[certificate])
    context.verify_mode = ssl.CERT_REQUIRED if wants_client else ssl.CERT_NONE
    return context


def secured_redis(folder, pem, certificate="server"):
    account = ["--user", "sokuri", "on", f">{PASSWORD}", "~*", "+@all", "--user", "default", "off"]
    files = ["--tls-cert-file", pem[certificate], "--tls-key-file", pem[certificate]]
    return redis_server(folder, *files, "--tls-ca-cert-file", pem["ca"], *account, tls=True)


def redis_settings(server, pem):
    account = {"redis__username": "sokuri", "redis__password": PASSWORD}
    return {
        "redis__url": server.url,
        "redis__ca_file": pem["ca"],
        "redis__cert_file": pem["client"],
    } | account


def sasl_settings(proxy, mechanism):
    account = {"kafka__username": "sokuri", "kafka__password": ASCII_PASSWORD}
    return {"kafka__brokers": proxy.brokers, "kafka__sasl_mechanism": mechanism} | account


def assert_one_line_failure(result, *words):
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert all(word in line for word in words), line
    assert "hunter2" not in line


def test_every_agent_and_command_works_over_mutual_tls_with_passwords(cluster, pem, tmp_path):
    tls = terminator(pem, wants_client=True)
    with (
        KafkaProxy(cluster.brokers, tls, ("sokuri", ASCII_PASSWORD)) as proxy,
        secured_redis(tmp_path, pem) as redis,
    ):
        cluster.settings |= sasl_settings(proxy, "SCRAM-SHA-512") | redis_settings(redis, pem)
        cluster.settings |= {"kafka__ca_file": pem["ca"], "kafka__cert_file": pem["client"]}
        worker, load = cluster.worker().ready(), Load(cluster)
        load.send()
        load.assert_messages_come_out()
        cluster.expect(1, "chat.pairs")
        commands = [
            "check",
            "model list",
            "dead replay",
            "tail sms.clean --no-follow",
            "send sms -",
        ]
        results = [cluster.run(*command.split(), input="안녕\n") for command in commands]
        assert "learned" in results[1].stdout
        told = [worker.log, *(worker.get("/metrics", agent)[1] for agent in worker.agents)]
    assert not any("hunter2" in text for text in told + [r.stdout + r.stderr for r in results])
    texts = {record["text"][:12] for record in load.sms + load.chats if len(record["text"]) > 12}
    assert not any(text in output for text in texts for output in [*told, results[0].stdout])


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_sasl_works_without_tls(cluster, mechanism):
    with KafkaProxy(cluster.brokers, account=("sokuri", ASCII_PASSWORD)) as proxy:
        cluster.worker("spam", spam__gate=0, **sasl_settings(proxy, mechanism))
        assert cluster.verdicts_for(["안녕"])


def test_a_wrong_kafka_password_is_one_clear_line(cluster):
    with KafkaProxy(cluster.brokers, account=("sokuri", "another")) as proxy:
        result = cluster.run("worker", check=False, **sasl_settings(proxy, "PLAIN"))
    assert_one_line_failure(result, proxy.brokers, "SaslAuthenticationFailed")


@pytest.mark.parametrize(("certificate", "trusted"), [("server", "stranger"), ("elsewhere", "ca")])
def test_certificates_are_verified(cluster, pem, tmp_path, certificate, trusted):
    with KafkaProxy(cluster.brokers, terminator(pem, certificate)) as proxy:
        settings = {"kafka__brokers": proxy.brokers, "kafka__ca_file": pem[trusted]}
        result = cluster.run("dead", "list", check=False, **settings)
    assert_one_line_failure(result, "CERTIFICATE_VERIFY_FAILED")
    with secured_redis(tmp_path, pem, certificate) as redis:
        settings = redis_settings(redis, pem) | {"redis__ca_file": pem[trusted]}
        result = cluster.run("model", "list", check=False, **settings)
    assert_one_line_failure(result, "CERTIFICATE_VERIFY_FAILED")


def test_a_wrong_redis_password_ends_the_worker(cluster, tmp_path):
    with redis_server(tmp_path, "--requirepass", "another") as redis:
        url = f"redis://:{ASCII_PASSWORD}@127.0.0.1:{redis.port}"
        assert_one_line_failure(cluster.run("worker", check=False, redis__url=url), "password")


def test_a_wrong_address_is_one_clear_line(cluster):
    (port,) = free_ports(1)
    address = f"127.0.0.1:{port}"
    result = cluster.run("worker", "spam", check=False, kafka__brokers=address)
    assert_one_line_failure(result, address, "SOKURI_KAFKA__BROKERS")
    result = cluster.run("model", "list", check=False, redis__url=f"redis://:hunter2@{address}")
    assert_one_line_failure(result, address, "SOKURI_REDIS__URL")
