import { expect, it } from "vitest"
import { apartFromServer } from "../src/secure-connect/connections.js"

it("keeps the way to the server out of gateways' tunnels", () => {
  const gateways = [
    { name: "Branch", networks: ["10.0.0.0/8", "192.0.2.0/24", "::/64"] },
    { name: "Centre", networks: ["fd00::/48"] }
  ]
  expect(apartFromServer({ peers: [], gateways }, ["10.0.0.1", "fd00::1"])).toEqual({
    links: { peers: [], gateways: [{ name: "Branch", networks: ["192.0.2.0/24", "::/64"] }] },
    leftOut: ["10.0.0.0/8", "fd00::/48"]
  })
})
