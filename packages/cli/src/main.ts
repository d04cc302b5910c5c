#!/usr/bin/env node
import { Cause, Console, Effect, Logger } from "effect"
import { resetOwnerCommand } from "./access/reset.js"
import { acceptanceCommands } from "./analysis/accept.js"
import { blastRadiusCommand } from "./analysis/blastRadius.js"
import { explainCommand } from "./analysis/explain.js"
import { previewCommand } from "./analysis/preview.js"
import { backupCommand } from "./backup/backup.js"
import { restoreCommand } from "./backup/restore.js"
import { replaceAuthorityCommand, retireCertificateCommand } from "./certificates/commands.js"
import { changeCommands } from "./changes/commands.js"
import { dispatch } from "./command/dispatch.js"
import { Failure } from "./command/Failure.js"
import { eventsCommand } from "./events/list.js"
import { flowImportCommands } from "./flow-imports/commands.js"
import { listenOnlyCommand } from "./health/listenOnly.js"
import { metricsCommand } from "./health/metrics.js"
import { replaceSecretKeyCommand } from "./login/replaceKey.js"
import { mapCommand } from "./map/command.js"
import { createOrgCommand } from "./orgs/create.js"
import { policyFileCommands } from "./policy-files/commands.js"
import { quarantineCommand, quarantinedCommand, releaseCommand } from "./quarantine/commands.js"
import { respondersCommand } from "./quarantine/responders.js"
import { reportCommand } from "./report/report.js"
import { enforceCommand } from "./rollout/enforce.js"
import { pairingAuthorityCommands } from "./rollout/pairingAuthorities.js"
import { pairingKeyCommand } from "./rollout/pairingKey.js"
import { pairingNameCommand } from "./rollout/pairingName.js"
import { stderrLogger } from "./serve/log.js"
import { serveCommand } from "./serve/serve.js"
import { exportWorkloadsCommand } from "./sheets/export.js"
import { importWorkloadsCommand } from "./sheets/import.js"
import { suggestCommand } from "./suggest/command.js"
import { superclusterCommands } from "./supercluster/commands.js"

const commands = [
  serveCommand,
  backupCommand,
  restoreCommand,
  createOrgCommand,
  resetOwnerCommand,
  replaceSecretKeyCommand,
  retireCertificateCommand,
  replaceAuthorityCommand,
  metricsCommand,
  listenOnlyCommand,
  ...superclusterCommands,
  importWorkloadsCommand,
  exportWorkloadsCommand,
  explainCommand,
  ...acceptanceCommands,
  previewCommand,
  ...changeCommands,
  ...policyFileCommands,
  blastRadiusCommand,
  mapCommand,
  suggestCommand,
  ...flowImportCommands,
  pairingKeyCommand,
  ...pairingAuthorityCommands,
  pairingNameCommand,
  enforceCommand,
  reportCommand,
  eventsCommand,
  quarantineCommand,
  releaseCommand,
  quarantinedCommand,
  respondersCommand
]
const outputs = [process.stdout, process.stderr]

// A log reader that goes away must not take the server with it.
for (const output of outputs) output.on("error", () => {})

const exitStatus = await dispatch(commands, process.argv.slice(2), process.env).pipe(
  Effect.tapError(({ message }) =>
    message === "" ? Effect.void : Console.error(`firebreak: ${message.replace(/\s+/g, " ")}`)
  ),
  Effect.tapDefect((cause) => Console.error(Cause.pretty(cause))),
  // Logs go to stderr, apart from the credentials that stdout shows.
  Effect.provide(Logger.replaceScoped(Logger.defaultLogger, stderrLogger)),
  Effect.match({ onSuccess: () => 0, onFailure: (error) => (error instanceof Failure && error.exitStatus) || 1 }),
  Effect.catchAllCause(() => Effect.succeed(1)),
  Effect.runPromise
)

// An open stdin, or a connection to a database that no longer answers, would keep the process alive.
await Promise.all(outputs.map((output) => new Promise((flushed) => output.write("", flushed))))
process.exit(exitStatus)
