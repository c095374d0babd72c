import ssl
import stat
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import ifaddr
import platformdirs
import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from disfl_stream.server.access import Access, Role, load_secret
from disfl_stream.server.links import Links
from tests.support import PATIENCE_S, certificate, command, get, run, server, socket_to, speak_words

ACCESS = Access(b"a secret")
VIEW, SPEAK = (ACCESS.token("team", role) for role in Role)
VIEWING = ["/rooms/team?", "/rooms/team/transcript.txt?", "//rooms/%74eam/?"]
SPEAKING = ["/rooms/team/audio?", "/rooms/team/words?", "/v1/listen?room=team&"]


@pytest.fixture(scope="module")
def local():
    with server(access=Access.for_server("127.0.0.1", False, ["https://Captions.example/"])) as running:
        speak_words(running, "team", "Hello.")
        yield running


@pytest.fixture(scope="module")
def shared():
    with server(access=ACCESS) as running:
        speak_words(running, "team", "Hello.", f"token={SPEAK}")
        yield running


def status(running, path, **options):
    """200 also stands for a websocket that opens."""
    try:
        with socket_to(running, path, **options):
            return 200
    except InvalidStatus as refusal:
        return refusal.response.status_code


@pytest.mark.parametrize("path", VIEWING + SPEAKING)
def test_a_web_page_cannot_listen_in(local, path, caplog):
    for origin in ("https://evil.example", "null", "http://localhost.evil.example", "http://["):
        assert status(local, path, origin=origin) == 403
    assert "--allow-origin 'https://evil.example'" in caplog.text
    for origin in (
        None,
        "http://localhost:3000",
        "http://127.0.0.1",
        "http://[::1]:80",
        "https://captions.example",
    ):
        assert status(local, path, origin=origin) == 200


@pytest.mark.parametrize("path", [*VIEWING, "/", "/metrics"])
def test_a_name_that_is_pointed_at_this_machine_is_refused(local, path, caplog):
    assert get(local, path, {"Host": "evil.example:8765"})[0] == 403
    assert "--share" in caplog.text


@pytest.mark.parametrize("path", VIEWING + SPEAKING)
def test_a_token_opens_its_room_in_its_role_and_nothing_else(shared, path, caplog):
    for token in ("", "wrong", "%C3%A9", VIEW[:-1], ACCESS.token("other", Role.SPEAK)):
        assert status(shared, f"{path}token={token}") == 401
    assert status(shared, f"{path}token={VIEW}") == (200 if path in VIEWING else 403)
    assert status(shared, f"{path}token={SPEAK}") == 200
    assert status(shared, path, additional_headers={"Authorization": f"bearer {SPEAK}"}) == 200
    assert "disfl-stream token team" in caplog.text
    assert VIEW[:-1] not in caplog.text
    assert SPEAK not in caplog.text


def test_listening_without_a_room_needs_the_main_rooms_token(shared):
    assert status(shared, f"/v1/listen?token={SPEAK}") == 401
    assert status(shared, "/v1/listen", subprotocols=["token", ACCESS.token("main", Role.SPEAK)]) == 200


def test_tokens_are_needed_off_loopback_when_shared_and_with_a_secret(monkeypatch):
    assert Access.for_server("localhost", False, []).secret is None
    assert (
        Access.for_server("0.0.0.0", False, []).secret
        == Access.for_server("127.0.0.1", True, []).secret
        == load_secret()
    )
    assert (
        stat.S_IMODE((Path(platformdirs.user_config_dir("disfl-stream")) / "secret").stat().st_mode) == 0o600
    )
    monkeypatch.setenv("DISFL_SECRET", "from outside")
    assert Access.for_server("127.0.0.1", False, []).secret == b"from outside"


def test_printed_links_open_a_tls_server_whose_log_holds_no_token(tmp_path):
    (cert, key), env = certificate(tmp_path), {"DISFL_SECRET": "s3"}
    with command("--serve", "--cert", cert, "--key", key, env=env) as process:
        links = run(
            "token", "main", "--tls", "--host", "127.0.0.1", "--port", process.port, env=env
        ).stdout.split()
        sockets = [link for link in links if link.startswith("wss://")]
        assert len(sockets) == 2
        for link in sockets:
            with connect(link, ssl=ssl.create_default_context(cafile=cert), proxy=None) as client:
                assert '"hello"' in client.recv(PATIENCE_S)
        process.terminate()
        log = process.announcement + process.stderr.read()
    assert not any(parse_qs(urlsplit(link).query)["token"][0] in log for link in sockets)


def test_a_shared_link_has_the_local_networks_address(monkeypatch):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "utun3": "10.8.0.2", "wlan0": "192.168.1.20"}
    adapters = [
        ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name)]) for name, address in addresses.items()
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert Links("0.0.0.0", 8765, ACCESS).page("team") == f"http://192.168.1.20:8765/?room=team&token={VIEW}"
