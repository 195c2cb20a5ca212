"""The OpenAPI description is whole, and nothing that it allows or forbids breaks the service."""

import os
import subprocess
import sys

from django.core.management import call_command
from drf_spectacular.management.commands import spectacular

from tests.support.installation import CASES


def test_the_description_is_valid_and_describes_every_call(db, tmp_path):
    call_command(spectacular.Command(), "--validate", "--fail-on-warn", file=tmp_path / "api.yaml")

    assert "/api/v1/entries/{ref}/content" in (tmp_path / "api.yaml").read_text("utf-8")


def test_generated_requests_find_no_server_error_and_no_undescribed_reply(ecolink, tmp_path):
    ecolink.run("import", CASES / "dsh-ecolink-pool")
    service = ecolink.serve()
    options = {
        "--header": f"Authorization: Bearer {service.token}",
        "--checks": "not_a_server_error,response_schema_conformance",
        "--max-examples": os.environ.get("ECOLINK_TEST_EXAMPLES", "15"),
        "--seed": "7",
    }

    result = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/api/v1/openapi.json"]
        + [part for option in options.items() for part in option],
        cwd=tmp_path,
        env=ecolink.env,
        capture_output=True,
        encoding="utf-8",
    )

    assert result.returncode == 0, result.stdout + service.log()
    assert "Traceback" not in service.log()
    print(result.stdout)
