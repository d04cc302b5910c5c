// What core needs from outside itself, for those who write a store or an adapter. The type of an adapter is the
// `Service` of its port, as in `typeof LdapClient.Service`.

// A store provides all six ports of `Storage`.
export {
  type ArchivedRecord,
  Catalog,
  type Changes,
  type Commit,
  type EncodedRecord,
  type Head,
  origin,
  rememberedCommits
} from "./base/storage/Catalog.js"
export { type EncodedEvent, EventLog, type EventSelection, type StoredEvent } from "./base/storage/EventLog.js"
export {
  type EndSelection,
  type FlowBatchId,
  type FlowBucket,
  type FlowCensus,
  type FlowHorizon,
  type FlowSelection,
  FlowStore,
  type StoredFlow
} from "./base/storage/FlowStore.js"
export { type JobSelection, JobStore, type PartKey, type StoredJob } from "./base/storage/JobStore.js"
export { type Lease, Leases } from "./base/storage/Leases.js"
export { Presence } from "./base/storage/Presence.js"
export type { Storage } from "./base/storage/Storage.js"

// Randomness, the hashing of passwords, and the delivery of invitations.
export { Entropy, type RandomBytes } from "./base/runtime/Entropy.js"
export { type Invitation, InvitationSender } from "./accounts/users/invitations.js"
export { Scrypt } from "./base/hashing.js"

// What the health report measures.
export {
  DatabaseProbe,
  type DatabaseReading,
  type Standby,
  type WatchedDatabase
} from "./operations/health/DatabaseProbe.js"
export { HostProbe, type HostReading } from "./operations/health/HostProbe.js"

// The clients of LDAP, RADIUS and SAML.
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
} from "./accounts/external-login/adapters.js"

// How syslog messages are written and sent.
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
} from "./operations/events/syslog/adapters.js"
