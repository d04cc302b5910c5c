# Run pytest in a folder that has conftest.py and an estate.json, with `firebreak` on the PATH.
def test_finds_a_silent_host(pce, control):
    control("fleet/agent", {"hostname": "web-1", "action": "fallSilent"})
    control("advance", {"by": "2 hours"})
    assert [host.name for host in pce.workloads.get(params={"online": False, "managed": True})] == ["web-1"]

def test_gets_through_a_busy_server(pce, control):
    control("faults", {"type": "throttled", "retryAfterSeconds": 0})
    assert len(pce.workloads.get(params={"online": True, "managed": True})) == 2
