# For pytest and the `illumio` SDK. One server serves the session, and each test starts from estate.json.
import os, re, secrets, subprocess
import pytest, requests
from illumio import PolicyComputeEngine

KEY = ("api_" + secrets.token_hex(8), secrets.token_hex(32))

@pytest.fixture(scope="session")
def port():
    command = "firebreak serve --test-controls --database memory --client-compat --no-tls --port 0"
    env = {**os.environ, "FIREBREAK_API_KEY": KEY[0], "FIREBREAK_API_SECRET": KEY[1]}
    arguments = [*command.split(), "--seed", "1", "--estate", "estate.json"]
    with subprocess.Popen(arguments, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[1] for line in server.stdout if (found := re.search(r"listening on \S+:(\d+)", line)))
        finally:
            server.terminate()

@pytest.fixture
def control(port):
    def post(route, body=None):
        response = requests.post(f"http://127.0.0.1:{port}/test/{route}", json=body, auth=KEY)
        assert response.ok, response.text
        return response.json() if response.content else None
    post("reset")
    return post

@pytest.fixture
def pce(port, control):
    pce = PolicyComputeEngine("http://127.0.0.1", port=port)
    pce.set_credentials(*KEY)
    return pce
