"""What can be checked of deploy/ and its page with no Docker engine and no running systemd."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.runner.contracts.config import Limits

ROOT = Path(__file__).parents[2]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.slow
def test_systemd_accepts_the_unit(tmp_path):
    text, unit = (ROOT / "deploy/sayso.service").read_text(), tmp_path / "sayso.service"
    unit.write_text(text.replace("/opt/sayso/bin/sayso", sys.executable))  # it must exist
    result = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0 and "sayso.service" not in result.stderr, result.stderr
    assert int(re.search(r"TimeoutStopSec=(\d+)", text)[1]) > Limits().shutdown_seconds


@pytest.mark.slow
def test_compose_accepts_its_file_and_publishes_on_loopback_alone():
    command = [program("docker-compose"), "-f", ROOT / "deploy/compose.yaml", "config", "--format", "json"]
    service = json.loads(subprocess.check_output(command))["services"]["sayso"]
    assert Path(service["build"]["context"], service["build"]["dockerfile"]).is_file()
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}


def test_the_monthly_model_costs_add_up():
    rows = re.findall(
        r"^\| `\w+:[\w.-]+` ((?:\| \$[\d.]+ ){5})", (ROOT / "docs/hosting.md").read_text(), re.M
    )
    assert len(rows) == 4
    for row in rows:
        input, output, *costs = map(float, re.findall(r"[\d.]+", row))
        task = 0.012 * input + 0.00075 * output
        assert costs == [round(task, 5), round(300 * task), round(3_000 * task)]
