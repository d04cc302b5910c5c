import { admins, filtered, globals, only, policyReaders, row } from "../table.js"

const provisioners = only("owner", "admin", "global_object_provisioner", "ruleset_provisioner")

// An object that the caller may not change is a problem at its line, or stays pending, and is no refusal of the call.
// Core's tests check those scopes.
export default async () => {
  const body = { files: [{ path: "a.yaml", content: "owner: main\nservices: { from a file: tcp/1 }" }] }
  return [
    row("GET ~/changes/diff", filtered(policyReaders)),
    row("POST ~/changes/provision", provisioners, { body: { force: true } }),
    row("POST ~/changes/rollback", admins, { body: { version: 1 } }),
    row("GET ~/policy_files/export", filtered(policyReaders)),
    row("POST ~/policy_files/plan", policyReaders, { body }),
    row("POST ~/policy_files/apply", provisioners, { body }),
    row("POST ~/policy_files/test", globals, { body })
  ]
}
