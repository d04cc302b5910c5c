import { expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { Authority, opensslInstalled } from "../../../../../test-support/openssl.js"
import { describeWith } from "../../../../../test-support/requirement.js"
import { certificateSigner } from "../../../../agent/src/credentials/certificate.js"
import { proofOf } from "../../../../agent/src/credentials/proof.js"
import { org } from "../../fixtures.js"
import { Supercluster } from "./regions.js"

describeWith(opensslInstalled, "a host with a certificate", () => {
  it.scoped("pairs at a member with a proof for that member, and learns why another is refused", () =>
    Effect.gen(function* () {
      const { all, us, eu, ap } = yield* Supercluster.start()
      const ca = new Authority("/CN=Hosts")
      const { file, keyFile } = ca.issue("/CN=web-1")
      yield* us.pairingAuthorities.create(org, { name: "Hosts", certificates: ca.own.pem })
      const { id } = yield* us.workloads.create(org, { name: "web-1", distinguishedName: "CN=web-1" })
      yield* TestClock.setTime(Date.now())
      yield* all.settle()
      const proof = proofOf(yield* certificateSigner(file, keyFile), org, "eu")
      const pairAt = (region) => region.agentProtocol.pair({ proof, hostname: "web-1", osId: "debian", interfaces: [] })

      expect((yield* Effect.flip(pairAt(ap))).message).toMatch(/^The proof is for the server eu/)
      expect((yield* pairAt(eu)).workload).toBe(id)
      expect((yield* eu.workloads.get(org, id)).agent).toMatchObject({
        activationType: "certificate",
        activePceFqdn: "eu"
      })
      expect((yield* Effect.flip(pairAt(eu))).message).toMatch(/has been used already/)
    })
  )
})
