import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync
} from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import { freePort } from "./port.js"

const debianRoot = "/usr/lib/postgresql"
const debianVersions = existsSync(debianRoot) ? readdirSync(debianRoot).sort((a, b) => Number(b) - Number(a)) : []

export const postgresBinaries = [
  ...debianVersions.map((version) => join(debianRoot, version, "bin")),
  ...(process.env.PATH ?? "").split(delimiter)
].find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")))

const program = (name: string) => join(postgresBinaries ?? "", name)

/** PostgreSQL refuses to run as root. */
const unprivileged = (): { uid?: number; gid?: number } => {
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }))
  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {}
}

const familyOf = (pid: number): Array<number> => {
  const children = execFileSync("pgrep", ["-P", String(pid)], { encoding: "utf8" })
  return [...children.trim().split("\n").map(Number), pid]
}

/** A network namespace, and an address that it has. */
export interface Place {
  readonly namespace: string
  readonly address: string
}

/** A throwaway PostgreSQL on a loopback port, or in a namespace. It keeps its port across restarts. */
export class PostgresServer {
  static readonly password = "throwaway-secret"
  private readonly folder = mkdtempSync(join(tmpdir(), "firebreak-pg-"))
  private readonly data = join(this.folder, "data")
  private readonly options = { ...unprivileged(), cwd: this.folder, env: { ...process.env, LC_ALL: "C" } }
  private process: ChildProcess | null = null
  private paused: Array<number> = []
  private copies = 0
  private port = 0

  private constructor(private readonly place?: Place) {
    const { uid, gid } = this.options
    if (uid !== undefined && gid !== undefined) chownSync(this.folder, uid, gid)
  }

  static async create(place?: Place): Promise<PostgresServer> {
    const server = new PostgresServer(place)
    const { folder, data } = server
    writeFileSync(join(folder, "password"), PostgresServer.password, { mode: 0o644 })
    const settings = ["--username=firebreak", "--pwfile=password", "--auth=password", "--encoding=UTF8"]
    await server.run(program("initdb"), [...settings, "--wal-segsize=1", "--no-sync", data])
    if (place) {
      appendFileSync(join(data, "pg_hba.conf"), "host all,replication all samenet password\n")
      appendFileSync(join(data, "postgresql.conf"), "wal_keep_size = 64MB\n")
    }
    server.port = place ? 5432 : await freePort()
    await server.start()
    return server
  }

  /** A streaming copy of this server, on a port of its own. It holds a replication slot named `standby`. */
  async createStandby(): Promise<PostgresServer> {
    const standby = new PostgresServer()
    const settings = ["--write-recovery-conf", "--create-slot", "--slot=standby", "--checkpoint=fast", "--no-sync"]
    await standby.run(program("pg_basebackup"), [...settings, "-d", this.url, "-D", standby.data])
    standby.port = await freePort()
    await standby.start()
    return standby
  }

  /** A streaming copy in a namespace, of whichever of the hosts is the primary, now and later. */
  static async createFollower(place: Place, hosts: ReadonlyArray<string>): Promise<PostgresServer> {
    const standby = new PostgresServer(place)
    const login = `user=firebreak password=${PostgresServer.password}`
    const primary = `host=${hosts.join()} ${login} target_session_attrs=read-write connect_timeout=2`
    const settings = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
    await standby.run(program("pg_basebackup"), [...settings, "-d", primary, "-D", standby.data])
    appendFileSync(
      join(standby.data, "postgresql.conf"),
      "wal_retrieve_retry_interval = 500ms\nwal_receiver_timeout = 5s\n"
    )
    standby.port = 5432
    await standby.start()
    return standby
  }

  /** Turns TLS on from the next start. */
  useCertificate(cert: string, key: string): void {
    const { uid, gid } = this.options
    for (const [name, content] of Object.entries({ "server.crt": cert, "server.key": key })) {
      writeFileSync(join(this.data, name), content, { mode: 0o600 })
      if (uid !== undefined && gid !== undefined) chownSync(join(this.data, name), uid, gid)
    }
    appendFileSync(join(this.data, "postgresql.conf"), "ssl = on\n")
  }

  private get address(): string {
    return this.place?.address ?? "127.0.0.1"
  }

  get url(): string {
    return `postgres://firebreak:${PostgresServer.password}@${this.address}:${this.port}/postgres`
  }

  /** `fileLimitBytes` stands in for a full disk: the kernel refuses to grow any file past it. */
  async start({ fileLimitBytes }: { fileLimitBytes?: number } = {}): Promise<void> {
    if (this.process !== null) return
    const limit = fileLimitBytes === undefined ? "" : `ulimit -f ${Math.ceil(fileLimitBytes / 512)};`
    const settings = [`listen_addresses=${this.address}`, `port=${this.port}`, "unix_socket_directories=", "fsync=off"]
    const command = [program("postgres"), "-D", this.data, ...settings.flatMap((s) => ["-c", s])]
    const child = spawn(...this.launch("sh", ["-c", `${limit} exec "$@"`, "sh", ...command]))
    this.process = child
    child.once("exit", () => (this.process = null))
    let log = ""
    await new Promise<void>((resolve, reject) => {
      child.once("error", reject).once("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)))
      child.stderr.on("data", (text) => {
        log = (log + text).slice(-4000)
        if (/ready to accept (read.only )?connections/.test(log)) resolve()
      })
    })
  }

  /** A crash skips the checkpoint, so that the next start has to recover. */
  async stop({ crash = false } = {}): Promise<void> {
    this.resume()
    if (this.process === null) return
    this.process.kill(crash ? "SIGQUIT" : "SIGINT")
    await once(this.process, "exit")
  }

  async restart(options: { crash?: boolean; fileLimitBytes?: number } = {}): Promise<void> {
    await this.stop(options)
    await this.start(options)
  }

  async query(text: string): Promise<string> {
    return (await this.run(program("psql"), ["-At", "-c", text, this.url])).stdout.toString()
  }

  /** Of all its processes, those that have ended too. Linux counts in hundredths of a second. */
  cpuMicroseconds(): number {
    const pids = this.process?.pid === undefined ? [] : familyOf(this.process.pid)
    const ticks = pids.flatMap((pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 17))
    return 10_000 * ticks.reduce((sum, each) => sum + Number(each), 0)
  }

  /** Freezes the server and its children, so that connections stay open and nothing answers. */
  pause(): void {
    const pid = this.process?.pid
    if (pid === undefined) return
    process.kill(pid, "SIGSTOP")
    this.paused = familyOf(pid)
    for (const child of this.paused) process.kill(child, "SIGSTOP")
  }

  resume(): void {
    for (const pid of this.paused.splice(0)) process.kill(pid, "SIGCONT")
  }

  /** Copies the data, with a restart, and gives a function that replaces the server by that copy. */
  async saveCopy(): Promise<() => Promise<void>> {
    const copy = join(this.folder, `copy-${++this.copies}`)
    const replace = async (from: string, to: string) => {
      await this.stop()
      rmSync(to, { recursive: true, force: true })
      await this.run("cp", ["-Rp", from, to])
      await this.start()
    }
    await replace(this.data, copy)
    return () => replace(copy, this.data)
  }

  async destroy(): Promise<void> {
    await this.stop({ crash: true })
    rmSync(this.folder, { recursive: true, force: true })
  }

  private run(file: string, args: Array<string>) {
    return promisify(execFile)(...this.launch(file, args))
  }

  /** Only root may enter a namespace, so there the user is changed afterwards. */
  private launch(file: string, args: Array<string>): [string, Array<string>, object] {
    if (!this.place) return [file, args, this.options]
    const { uid, gid, ...options } = this.options
    const entry = [`--net=/run/netns/${this.place.namespace}`, `--setuid=${uid}`, `--setgid=${gid}`]
    return ["nsenter", [...entry, file, ...args], options]
  }
}
