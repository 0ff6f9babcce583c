"""Run this folder's tests against the real Label Studio, installed in an environment of its own.

The server is disposable: it listens on loopback, keeps its data in a temporary folder, and has its telemetry off.
Further arguments go to pytest.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import suppress
from pathlib import Path

import httpx2
from fake_studio import EMAIL, TOKEN

SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    # The backend under test is on loopback, which Label Studio refuses to call by default.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
}
START_SECONDS = 600


def install(folder):
    command = folder / "bin" / "label-studio"
    if not command.exists():
        venv.create(folder, with_pip=True, clear=False)
        subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", "label-studio"], check=True)
    return command


def wait_until_up(url, server, log):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/health", timeout=60).is_success:
                return
        time.sleep(1)
    sys.exit(f"Label Studio did not start:\n{log.read_text()[-3000:]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", type=Path, default=Path.home() / ".cache" / "regild-label-studio")
    arguments, for_pytest = parser.parse_known_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as data, (log := Path(data, "log")).open("w") as output:
        command = [install(arguments.env), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
        command += ["--data-dir", data, "--username", EMAIL, "--password", "only-for-tests"]
        command += ["--user-token", TOKEN, "--enable-legacy-api-token"]
        settings = os.environ | SETTINGS | {"LABEL_STUDIO_BASE_DATA_DIR": data}
        with subprocess.Popen(command, env=settings, stdout=output, stderr=output) as server:
            try:
                wait_until_up(url, server, log)
                tests = [sys.executable, "-m", "pytest", Path(__file__).parent, *for_pytest]
                return subprocess.run(tests, env=os.environ | {"REGILD_TEST_LABEL_STUDIO": url}, check=False).returncode
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
