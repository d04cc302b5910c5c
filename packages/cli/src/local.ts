// The commands that open a database or run an engine in this process. The build leaves them on the installed packages,
// while it bundles each other command with the little that it uses of those.
export { resetOwnerCommand } from "./access/reset.js"
export { backupCommand } from "./backup/backup.js"
export { restoreCommand } from "./backup/restore.js"
export { replaceAuthorityCommand, retireCertificateCommand } from "./certificates/commands.js"
export { listenOnlyCommand } from "./health/listenOnly.js"
export { metricsCommand } from "./health/metrics.js"
export { replaceSecretKeyCommand } from "./login/replaceKey.js"
export { createOrgCommand } from "./orgs/create.js"
export { testCommand } from "./policy-files/test.js"
export { serveCommand } from "./serve/serve.js"
export { joinCommand, promoteCommand, removeCommand } from "./supercluster/commands.js"
