export { hostProbe } from "./host/probe.js"
export { nativeScrypt } from "./host/scrypt.js"
export { ldapClient, radiusClient, samlProtocol } from "./login/adapters.js"
export { syslogDialer, type SyslogDialerOptions } from "./syslog/dialer.js"
