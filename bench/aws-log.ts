import { open } from "node:fs/promises"

const [hosts, kinds] = [1000, 3000]
const services = [443, 5432, 8080, 6379, 9092, 7654, 50_051, 22]

const addressOf = (host: number): string => `10.${100 + (host % 7)}.${host >> 7}.${100 + (host % 128)}`
const interfaceOf = (host: number): string => `eni-0${String(host).padStart(16, "a")}`

/**
 * Writes the last day of a VPC's flow log in AWS's default format. 1,000 hosts make 3,000 kinds of connection, each time
 * from a new port, and both hosts log the request and the reply. One connection in 200 is a stranger's, and is rejected.
 * Gives the number of connections.
 */
export const writeAwsLog = async (path: string, lines: number): Promise<number> => {
  const file = await open(path, "w")
  const dayAgo = Math.floor(Date.now() / 1000) - 86_400
  let text =
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status\n"
  let [written, connections] = [0, 0]
  for (; written < lines; connections++) {
    const start = dayAgo + Math.floor((written / lines) * 1438) * 60
    const log = (host: number, tuple: string, counts: string, action: string): void => {
      text += `2 123456789010 ${interfaceOf(host)} ${tuple} 6 ${counts} ${start} ${start + 59} ${action} OK\n`
      written++
    }
    const kind = (connections * 1237) % kinds
    const [client, server] = [kind % hosts, (kind * 7 + 1 + 2 * Math.floor(kind / hosts)) % hosts]
    const [from, to] = [addressOf(client), addressOf(server)]
    const [clientPort, port] = [32_768 + (connections % 28_229), services[server % services.length]]
    if (connections % 200 === 199) {
      log(server, `198.18.${(connections >> 8) & 255}.${connections & 255} ${to} ${clientPort} 3389`, "1 44", "REJECT")
    } else {
      for (const host of [client, server]) {
        log(host, `${from} ${to} ${clientPort} ${port}`, `12 ${1500 + (connections % 999)}`, "ACCEPT")
        log(host, `${to} ${from} ${port} ${clientPort}`, `10 ${4000 + (connections % 9999)}`, "ACCEPT")
      }
    }
    if (text.length < 2 ** 20) continue
    await file.write(text)
    text = ""
  }
  await file.write(text)
  await file.close()
  return connections
}
