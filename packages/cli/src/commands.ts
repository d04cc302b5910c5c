// Every command, in the order of the help. Only the one that runs is loaded, so this file imports no code of theirs.
import { type Listed, listed } from "./command/Listed.js"

const local = () => import("./local.js")

export const commandGroups: Readonly<Record<string, ReadonlyArray<Listed>>> = {
  "Run a server": [
    listed("serve", "Run the server", local, "serveCommand"),
    listed("backup FILE", "Write the whole database to a new file, even while servers run", local, "backupCommand"),
    listed("restore FILE", "Fill an empty database from a backup", local, "restoreCommand"),
    listed("org create NAME", "Add an org, with an owner and an API key", local, "createOrgCommand"),
    listed(
      "owner reset",
      "Get back into an org, with a new password and API key for an owner",
      local,
      "resetOwnerCommand"
    ),
    listed(
      "secret-key replace",
      "Give the database another secret key, when its own is lost",
      local,
      "replaceSecretKeyCommand"
    ),
    listed(
      "certificate retire",
      "Stop serving the self-signed certificate from before the authority",
      local,
      "retireCertificateCommand"
    ),
    listed(
      "certificate replace",
      "Start a new certificate authority, when the key of the old one is lost or stolen",
      local,
      "replaceAuthorityCommand"
    ),
    listed("metrics", "Show or change the thresholds at which health warns", local, "metricsCommand"),
    listed("listen-only on|off", "Refuse changes, or take them again", local, "listenOnlyCommand"),
    listed("supercluster join", "Join this region to a supercluster, as a member", local, "joinCommand"),
    listed("supercluster promote", "Make this region the leader, when the leader is lost", local, "promoteCommand"),
    listed("supercluster remove REGION", "Take a region out of the supercluster", local, "removeCommand")
  ],
  "Add hosts and traffic": [
    listed(
      "pairing-key",
      "Print the line to paste on a new host, with a key for one use and one day",
      () => import("./rollout/pairingKey.js"),
      "pairingKeyCommand"
    ),
    listed(
      "pairing-authority set NAME",
      "Let hosts pair with the certificates of an authority, or the tickets of a Kerberos realm",
      () => import("./rollout/pairingAuthorities.js"),
      "setCommand"
    ),
    listed(
      "pairing-authority list",
      "List the authorities and realms on whose word a host may pair",
      () => import("./rollout/pairingAuthorities.js"),
      "listCommand"
    ),
    listed(
      "pairing-authority remove NAME",
      "Let no more hosts pair on an authority's word",
      () => import("./rollout/pairingAuthorities.js"),
      "removeCommand"
    ),
    listed(
      "pairing-name HOST",
      "Show or set whose certificate or Kerberos ticket pairs as a workload",
      () => import("./rollout/pairingName.js"),
      "pairingNameCommand"
    ),
    listed(
      "import workloads FILE...",
      "Create and update a running server's workloads and labels from CSV or xlsx",
      () => import("./sheets/import.js"),
      "importWorkloadsCommand"
    ),
    listed(
      "export workloads [FILE]",
      "Write a running server's workloads and their labels to a spreadsheet",
      () => import("./sheets/export.js"),
      "exportWorkloadsCommand"
    ),
    listed(
      "import flows FILE...",
      "Import flow logs, such as those of AWS, Azure, GCP, Zeek or nfdump",
      () => import("./flow-imports/commands.js"),
      "importFlowsCommand"
    ),
    listed(
      "import list",
      "List the imports of flow logs",
      () => import("./flow-imports/commands.js"),
      "importListCommand"
    ),
    listed(
      "import undo ID",
      "Take an import's flows out again",
      () => import("./flow-imports/commands.js"),
      "importUndoCommand"
    )
  ],
  "Ask questions": [
    listed(
      "map [HOSTS]",
      "Show who talks to whom, and what the active policy and the draft make of it",
      () => import("./map/command.js"),
      "mapCommand"
    ),
    listed(
      "explain SOURCE DESTINATION TRAFFIC",
      "Ask a running server whether a connection is allowed, and why",
      () => import("./analysis/explain.js"),
      "explainCommand"
    ),
    listed(
      "blast-radius WORKLOAD",
      "Ask a running server how far an intruder on a workload could spread",
      () => import("./analysis/blastRadius.js"),
      "blastRadiusCommand"
    ),
    listed(
      "report",
      "Report how far the rollout is, which hosts are ready or silent, and which rules are used",
      () => import("./report/report.js"),
      "reportCommand"
    ),
    listed(
      "events [OBJECT]",
      "List the latest events, or the history of one object",
      () => import("./events/list.js"),
      "eventsCommand"
    )
  ],
  "Change policy": [
    listed(
      "suggest [HOSTS]",
      "Suggest rules for the traffic that no rule allows",
      () => import("./suggest/command.js"),
      "suggestCommand"
    ),
    listed(
      "preview",
      "Ask a running server what the pending changes would break",
      () => import("./analysis/preview.js"),
      "previewCommand"
    ),
    listed(
      "preview accept",
      "Accept that some flows get blocked, so that they fail no preview",
      () => import("./analysis/accept.js"),
      "acceptCommand"
    ),
    listed(
      "preview accepted",
      "List the flows whose loss has been accepted",
      () => import("./analysis/accept.js"),
      "acceptedCommand"
    ),
    listed(
      "preview withdraw ID",
      "Withdraw an acceptance, so that its flows fail previews again",
      () => import("./analysis/accept.js"),
      "withdrawCommand"
    ),
    listed(
      "diff [FROM [TO]]",
      "Compare two versions of the policy, rule by rule",
      () => import("./changes/commands.js"),
      "diffCommand"
    ),
    listed(
      "provision",
      "Show and preview the pending changes, and make them active",
      () => import("./changes/commands.js"),
      "provisionCommand"
    ),
    listed(
      "rollback VERSION",
      "Show and preview the way back to an older version of the policy, and take it",
      () => import("./changes/commands.js"),
      "rollbackCommand"
    ),
    listed(
      "enforce [HOSTS]",
      "Change the mode of the hosts that are ready for it, and say why others are not",
      () => import("./rollout/enforce.js"),
      "enforceCommand"
    ),
    listed(
      "policy export DIR",
      "Write a running server's policy to YAML files",
      () => import("./policy-files/export.js"),
      "exportCommand"
    ),
    listed(
      "policy plan DIR",
      "Show and preview what applying policy files would change",
      () => import("./policy-files/commands.js"),
      "planCommand"
    ),
    listed(
      "policy apply DIR",
      "Make the active policy say what policy files say, as one version",
      () => import("./policy-files/commands.js"),
      "applyCommand"
    ),
    listed("policy test DIR", "Check policy files against their expectations, with no server", local, "testCommand")
  ],
  "Contain an intruder": [
    listed(
      "quarantine HOSTS",
      "Cut hosts off from all but the server and the responders",
      () => import("./quarantine/commands.js"),
      "quarantineCommand"
    ),
    listed("release HOSTS", "Lift the quarantine of hosts", () => import("./quarantine/commands.js"), "releaseCommand"),
    listed(
      "quarantined",
      "List the quarantined hosts, and who has not applied their quarantine",
      () => import("./quarantine/commands.js"),
      "quarantinedCommand"
    ),
    listed(
      "responders",
      "Show or set who may still reach a quarantined host",
      () => import("./quarantine/responders.js"),
      "respondersCommand"
    )
  ],
  "Set up a shell": [
    listed(
      "completion bash|zsh|fish",
      "Print the script with which a shell completes commands and flags",
      () => import("./completion/command.js"),
      "completionCommand"
    )
  ]
}

export const commands: ReadonlyArray<Listed> = Object.values(commandGroups).flat()
