import { defaultFolder } from "./state.js"

export const help = `firebreak-agent enforces a host's Firebreak policy with nftables.

Usage: firebreak-agent <command> [flags]

  install     Copy the agent to /usr/local/bin, set up its systemd units, and start or restart it
              With the flags of pair, it pairs the host first
    --root FOLDER             Only write the files, under this folder, as for an image
  uninstall   Stop the agent, and remove it with its units, its state and its rules
    --force                   Do so although the host is still paired
    --root FOLDER             Only remove the files, from under this folder
  pair        Make this host a managed workload
    --server URL              The server, such as https://firebreak.example.com:8443
    --activation-code CODE    A pairing key (default: $FIREBREAK_ACTIVATION_CODE)
    --certificate FILE        Pair with this host's certificate instead, in PEM
    --private-key FILE        Its key (default: the certificate's file)
    --kerberos                Pair with a Kerberos ticket instead
    --principal NAME          The host's principal (default: host/<its name>)
    --keytab FILE             Its keys (default: the system's keytab)
    --org ID                  The org, for a certificate or a ticket (default: 1)
    --ca FILE                 The PEM certificates to trust (default: the public authorities)
    --ca-fingerprint HEX      Trust only the authority with this SHA-256 fingerprint
    --label KEY=VALUE         A label to ask for. May be repeated
    --force                   Pair a paired host again. It keeps its workload
    --new-workload            Pair a clone of a paired host, as a workload of its own
  run         Enforce policy and report flows. The rules stay when it stops
    --check-seconds N         How often to check the table and collect flows (default: 10)
    --report-seconds N        How often to report flows and listening ports (default: 60)
    --allow-iptables          Apply the policy's custom iptables rules
  status      Show the mode, the contact with the server and any faults
  suspend     Remove the agent's rules, even when the server cannot be reached
  unsuspend   Enforce policy again
  render      Print the ruleset for this host's policy, and apply nothing
    --policy FILE             Render this policy instead, which needs no root
  apply       Apply the saved policy and end, as at boot

All but the first two take --state-dir FOLDER (default: ${defaultFolder}). --version shows the release.`
