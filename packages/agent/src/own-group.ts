// The firewall must tell the agent's DNS queries from everybody else's, root's included. The kernel knows the group of
// the process that made a socket, so the agent runs under a group id that nothing else uses.

/** Neither Debian, Red Hat nor systemd gives this id out, and it is low enough to exist inside a user namespace. */
export const agentGroup = 65_530

export const isInOwnGroup = (): boolean => process.getegid?.() === agentGroup

export const joinOwnGroup = (): void => {
  try {
    process.setgid?.(agentGroup)
  } catch {
    // The rest of the policy is still enforced, and a running agent reports what it cannot do.
  }
}
