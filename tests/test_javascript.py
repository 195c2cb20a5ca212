"""The unit tests of the extension and the plugin, in Node's own runner."""

import shutil
import subprocess

import pytest

from tests.support.installation import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("part", ["extension", "plugin"])
def test_the_javascript_unit_tests_pass(part):
    node = shutil.which("node") or pytest.skip("Node.js is not on PATH")
    files = sorted((ROOT / "tests" / "js" / part).glob("*.test.js"))
    assert files

    result = subprocess.run([node, "--test", *files], capture_output=True, encoding="utf-8")

    assert result.returncode == 0, result.stdout
