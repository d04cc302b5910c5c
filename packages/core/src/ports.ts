export { Entropy, type RandomBytes, randomHex, randomUuid } from "./runtime/Entropy.js"
export {
  type ArchivedRecord,
  Catalog,
  type Changes,
  type Commit,
  type EncodedRecord,
  type Head,
  origin,
  rememberedCommits
} from "./storage/Catalog.js"
export { type EncodedEvent, EventLog, type EventSelection, type StoredEvent } from "./storage/EventLog.js"
export { type Lease, Leases } from "./storage/Leases.js"
export { Presence } from "./storage/Presence.js"
export type { Storage } from "./storage/Storage.js"
export { HostProbe, type HostReading } from "./health/HostProbe.js"
export { Scrypt } from "./users/secrets.js"

export { type Invitation, InvitationSender } from "./users/invitations.js"

export {
  LdapClient,
  type LdapConnection,
  type LdapEndpoint,
  type LdapEntry,
  type LdapSearch,
  LoginFault,
  type LoginHost,
  RadiusClient,
  type RadiusRequest,
  type SamlAssertion,
  type SamlLogout,
  type SamlMessage,
  SamlProtocol,
  type SamlService,
  type SamlSubject,
  type SamlTrust
} from "./external-login/ports.js"

export {
  type EndSelection,
  type FlowBucket,
  type FlowSelection,
  FlowStore,
  type StoredFlow
} from "./storage/FlowStore.js"
export { type JobSelection, JobStore, type PartKey, type StoredJob } from "./storage/JobStore.js"

export {
  type LabelledEnd,
  type LabelledFlow,
  type NodeStatus,
  type Sender,
  SyslogDialer,
  type SyslogEndpoint,
  SyslogLayout,
  type SyslogLink,
  Undelivered
} from "./events/syslog/ports.js"
export { DatabaseProbe, type Standby, type WatchedDatabase } from "./health/DatabaseProbe.js"

export { shareReadModel } from "./engine/handover.js"
export { SimulatedTime } from "./runtime/SimulatedTime.js"
export { makeMemoryStore, type MemoryStore } from "./storage/memory.js"
