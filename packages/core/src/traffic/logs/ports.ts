/** The usual ports of services from 512 on. All lower ports count as such. */
const commonServices = new Set([
  514, 515, 520, 546, 547, 548, 554, 563, 587, 593, 623, 631, 636, 749, 853, 873, 902, 989, 990, 992, 993, 995, 1080,
  1194, 1433, 1434, 1521, 1701, 1723, 1812, 1813, 1883, 1900, 2049, 2055, 2181, 2375, 2376, 2379, 2380, 3000, 3128,
  3260, 3268, 3269, 3306, 3389, 4317, 4318, 4369, 4500, 4789, 5000, 5044, 5060, 5061, 5353, 5355, 5432, 5439, 5601,
  5671, 5672, 5900, 5985, 5986, 6081, 6379, 6443, 6514, 7001, 8000, 8008, 8080, 8081, 8086, 8125, 8140, 8200, 8443,
  8500, 8883, 8888, 9000, 9042, 9090, 9092, 9093, 9100, 9200, 9300, 9389, 9418, 9443, 9997, 10_050, 10_051, 10_250,
  11_211, 15_672, 27_017
])

/** How much a port looks like a client's. Of two ports, that of the lower rank is more likely the server's. */
export const rank = {
  wellKnown: 0,
  commonService: 1,
  /** Clients of NFS take a port just below 1024, to show that they run as root. */
  privileged: 2,
  /** NAT gateways, load balancers and old systems give these to clients too. */
  registered: 3,
  /** Linux gives clients the ports from 32768 on, and Windows and macOS those from 49152. */
  ephemeral: 4
} as const

export const rankOf = (port: number): number => {
  if (port >= 32_768) return rank.ephemeral
  if (port < 512) return rank.wellKnown
  if (commonServices.has(port)) return port < 1024 ? rank.wellKnown : rank.commonService
  return port < 1024 ? rank.privileged : rank.registered
}

/** Whether the ports alone leave no real doubt which is the server's. */
export const isClearCut = (one: number, other: number): boolean => Math.abs(rankOf(one) - rankOf(other)) >= 3
