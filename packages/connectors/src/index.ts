// Each of these is a layer, or makes one, to give an engine as `provide`.

// The machine: its figures for the health report, and hashing off the event loop.
export { hostProbe } from "./host/probe.js"
export { nativeScrypt } from "./host/scrypt.js"

// Other systems.
export { ldapClient, radiusClient, samlProtocol } from "./login/adapters.js"
export { syslogDialer, type SyslogDialerOptions } from "./syslog/dialer.js"
