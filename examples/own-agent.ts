// Tests an agent of your own, which needs only to take its `fetch` and its timers from outside.
import { createClient } from "@firebreak/client"
import { createDouble, type DoubleClock } from "@firebreak/testing"

/** The code under test: a heartbeat every five minutes, and after a failure a wait that doubles. */
const runAgent = async (activationCode: string, fetch: typeof globalThis.fetch, { sleep }: DoubleClock) => {
  const url = "https://pce.example.com"
  const body = {
    activation_code: activationCode,
    hostname: "web-1",
    os_id: "ubuntu-x86_64-jammy",
    interfaces: [{ name: "eth0", address: "10.0.0.1" }]
  }
  const { auth_username: authUsername, secret } = await createClient({ url, fetch }).agentProtocol.pair({ body })
  const { agentProtocol } = createClient({ url, fetch, credentials: { authUsername, secret } })
  for (let failures = 0; ; await sleep(failures === 0 ? 300_000 : 5000 * 2 ** failures)) {
    failures = await agentProtocol.heartbeat({ body: {} }).then(
      () => 0,
      () => failures + 1
    )
  }
}

const double = await createDouble()
const { href } = await double.client.pairingProfiles.create({ body: { enabled: true } })
const { activation_code } = await double.client.pairingProfiles.createKey({ href })

const [outage] = double.faults.add({ type: "status", status: 502, path: "/heartbeat", after: 1, times: 2 })
void runAgent(activation_code, double.fetch, double.clock)
await double.advance("6 minutes")

for (const { at, status } of double.requests.list({ path: "/heartbeat" })) console.log(at.slice(11, 19), status)
console.log(`The fault struck ${outage.hits} times`)
await double.close()
