import { inBlock } from "./addresses.js"
import { kept, type World } from "./world.js"

/** Whether a quarantined workload held the address at the time, or is alone in claiming it now. */
export const isBlockedByPeers = kept((world, address: string | null): boolean => {
  const claimants = world.workloads.filter(({ addresses }) => addresses.some((held) => inBlock(address, held.address)))
  return (
    world.workloads.some(({ quarantine }) => quarantine?.addresses.some((held) => inBlock(address, held))) ||
    (claimants.length === 1 && claimants[0]?.quarantine !== undefined)
  )
})

export const isResponder = (world: World, address: string | null): boolean =>
  world.responders.some((block) => inBlock(address, block)) && !isBlockedByPeers(world, address)
