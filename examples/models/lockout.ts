// One account is given right and wrong passwords, and is locked out for a while.
import { firstOrg as org, UserId } from "@firebreak/core"
import { createDouble } from "@firebreak/testing"
import { accepted, type CommandOf, follows, models } from "@firebreak/testing/properties"
import { FastCheck as fc } from "effect"
import assert from "node:assert"

export const start = async () => {
  const { engine, owner, advance, close } = await createDouble()
  const { username, password } = owner
  const id = UserId.make(1)

  const call = (command: CommandOf<typeof models.lockout>): Promise<unknown> => {
    if (command === "login") return engine.logins.authenticate({ username, password })
    if (command === "unlock") return engine.users.update(org, id, { locked: false })
    if (command !== "guess") return advance(`${command.waitMinutes} minutes`)
    return accepted(engine.logins.authenticate({ username, password: "wrong" })).then((isIn) => assert(!isIn))
  }

  return {
    perform: (command: CommandOf<typeof models.lockout>) => accepted(call(command)),
    observe: async () => (await engine.users.get(org, id)).locked,
    close
  }
}

await fc.assert(follows(models.lockout, start), { seed: 1, numRuns: 3 })
console.log("A lockout follows the model")
