// Simulated agents that speak the agent protocol over a socket, as they would to any running server.
import { createClient } from "@firebreak/http"
import { createDouble, createFleet } from "@firebreak/testing"

// This stands in for your server. From here on the program knows only a URL and an API key.
const server = await createDouble({
  estate: {
    labels: { role: ["web", "db"] },
    ruleSets: { Shop: { rules: [{ from: { role: "web" }, to: { role: "db" }, services: "tcp/5432" }] } }
  }
})
const [url, credentials] = [await server.listen(), server.owner.apiKey]

try {
  const { pairingProfiles } = createClient({ url, credentials })
  const { href } = await pairingProfiles.create({
    body: { name: "Simulator", enabled: true, enforcement_mode: "full", role_label_lock: false }
  })
  const fleet = createFleet({ url, activationCode: (await pairingProfiles.createKey({ href })).activation_code })

  const db = await fleet.pair({ hostname: "db-1", address: "10.0.0.1", labels: { role: "db" } })
  await fleet.pair({ hostname: "web-1", address: "10.0.0.2", labels: { role: "web" } })

  const attempt = async (when: string, service: string): Promise<void> => {
    const { connected, outbound, inbound } = await fleet.connect({ from: "web-1", to: "db-1", service })
    console.log(`${when}, ${service} ${connected ? "connects" : "fails"}: out ${outbound}, in ${inbound}`)
  }

  // An agent enforces the policy that it last fetched, and db-1 fetched its own before web-1 existed.
  await attempt("Before db-1 syncs", "tcp/5432")
  await db.sync()
  await attempt("Afterwards", "tcp/5432")
  await attempt("Afterwards", "tcp/22")
} finally {
  await server.close()
}
