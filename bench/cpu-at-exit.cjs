// Reports all the CPU time that this process has used, in microseconds, on descriptor 3.
process.on("exit", () => {
  const { user, system } = process.cpuUsage()
  require("node:fs").writeSync(3, String(user + system))
})
