// The largest things that other systems send: a scanner's report, a cluster's report and a bulk call.
import {
  createEngine,
  firstOrg,
  limits,
  VulnerabilityId,
  VulnerabilityReportId,
  type WorkloadId
} from "@firebreak/core"
import { Array as Arr } from "effect"
import { idsOf } from "../scale/estate.js"
import { addressOf, type Case } from "./Case.js"

const hostOf = (n: number) => ({ name: `h${n}`, interfaces: [{ name: "eth0", address: addressOf(n) }] })

export const reportCases: Readonly<Record<string, Case>> = {
  "A vulnerability report": async (share) => {
    const engine = await createEngine()
    await engine.vulnerabilities.put(firstOrg, { referenceId: "v", name: "v", score: 10 })
    const detectedVulnerabilities = []
    for (const hosts of Arr.chunksOf(Arr.makeBy(20_000 * share, hostOf), limits.bulkItems)) {
      for (const workload of idsOf(await engine.workloads.bulkCreate(firstOrg, hosts))) {
        const findingAt = (port: number) => ({
          workload,
          vulnerability: VulnerabilityId.make("v"),
          ipAddress: "10.9.9.9",
          proto: 6,
          port
        })
        detectedVulnerabilities.push(...Arr.range(1, 5).map(findingAt))
      }
    }
    const report = { name: "Scan", reportType: "scanner", detectedVulnerabilities }
    const put = () => engine.vulnerabilityReports.put(firstOrg, "scan", report)
    const remove = () => engine.vulnerabilityReports.delete(firstOrg, VulnerabilityReportId.make("scan"))
    return { steps: { "its upload": put, "its replacement": put, "its deletion": remove } }
  },

  "A cluster's report": async (share) => {
    const engine = await createEngine()
    const { containerClusterToken } = await engine.containerClusters.create(firstOrg, { name: "Large" })
    const { clusterProtocol } = engine.as(await engine.clusterProtocol.authenticate(containerClusterToken))
    const reportFrom = (first: number) => {
      const podOf = (n: number) => ({
        namespace: `n${n % (10_000 * share)}`,
        name: `p${first + n}`,
        addresses: [addressOf(first + n)]
      })
      const report = { pods: Arr.makeBy(25_000 * share, podOf) }
      return () => clusterProtocol.report(report)
    }
    return {
      steps: { "the first": reportFrom(0), "the same again": reportFrom(0), "all new pods": reportFrom(25_000) }
    }
  },

  "A bulk call": async (share) => {
    const engine = await createEngine()
    const interfacesOf = (host: number) =>
      Arr.makeBy(100, (n) => ({ name: `eth${n}`, address: addressOf(100 * host + n) }))
    const hosts = Arr.makeBy(limits.bulkItems * share, (n) => ({ name: `h${n}`, interfaces: interfacesOf(n) }))
    const ids: Array<WorkloadId> = []
    const steps = {
      creation: async () => ids.push(...idsOf(await engine.workloads.bulkCreate(firstOrg, hosts))),
      update: () =>
        engine.workloads.bulkUpdate(
          firstOrg,
          ids.map((workload) => ({ workload, patch: { description: "New" } }))
        ),
      deletion: () => engine.workloads.bulkDelete(firstOrg, ids)
    }
    return { steps }
  }
}
