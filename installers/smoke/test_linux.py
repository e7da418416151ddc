import subprocess
from dataclasses import replace

import pytest

from installers.linux import unpacked_bytes
from installers.product import CONSOLE

NO_NETWORK = ("unshare", "--net", "--map-root-user")


def test_the_app_is_at_most_300_mb(folder):
    assert unpacked_bytes(folder) <= 300e6


@pytest.mark.parametrize("name", ["mistral-v3", "mistral-tekken"])
def test_a_built_in_needs_no_network(app, name):
    if subprocess.run([*NO_NETWORK, "true"]).returncode:
        pytest.skip("needs a network namespace of its own")
    offline = replace(app, launcher=NO_NETWORK)
    assert offline.self_test(app.file("a.txt", "Hello"), "-t", name) == len(offline.ids("Hello", "-t", name))


def test_a_link_to_the_console_program_finds_its_host(app, tmp_path):
    (tmp_path / CONSOLE).symlink_to(app.folder / CONSOLE)
    config = app.file("byt5/tokenizer_config.json", '{"tokenizer_class": "ByT5Tokenizer"}')
    assert replace(app, folder=tmp_path).ids("a", "-t", config.parent) == [ord("a") + 3, 1]
