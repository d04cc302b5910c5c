import { BaseSequencer, type TestSpecification } from "vitest/node"

const startsProcesses = ({ moduleId }: TestSpecification) => /\/packages\/(agent|cli)\/test\//.test(moduleId)

/**
 * With no timings from an earlier run, Vitest starts the largest files first. Those that start real processes are small
 * and slow, and one of them at the end would leave the other cores idle.
 */
export class SlowFirst extends BaseSequencer {
  override async sort(files: Array<TestSpecification>) {
    return (await super.sort(files)).sort((a, b) => Number(startsProcesses(b)) - Number(startsProcesses(a)))
  }
}
