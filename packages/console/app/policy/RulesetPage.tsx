import { Link, Navigate } from "@tanstack/react-router"
import { Pencil, Plus, Trash2 } from "lucide-react"
import { type ReactNode, useMemo, useState } from "react"
import { useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { Gradually } from "../ui/Gradually.js"
import { Card, Page } from "../ui/Page.js"
import { Loaded, Notice } from "../ui/states.js"
import { usePathId } from "../ui/url.js"
import { refsOf } from "./actors.js"
import { DeleteDialog } from "./editing/DeleteDialog.js"
import { type Address, isChangeable, type OfKind, type Stored } from "./editing/Editable.js"
import { Editor } from "./editing/Editor.js"
import { InForce, StateBadges } from "./editing/pending.js"
import { Records } from "./editing/Records.js"
import { allowRulesOf, denyRulesOf } from "./kinds/rules.js"
import { type Ruleset, useRulesets } from "./kinds/rulesets.js"
import { sidePhrase, Worded } from "./phrases.js"

const Rules = <R extends Stored, V extends object, B extends object>({
  kind,
  title,
  rules,
  none
}: OfKind<R, V, B> & {
  readonly title: string
  readonly rules: ReadonlyArray<R>
  readonly none: string
}): ReactNode => {
  const [opened, setOpened] = useState<Address | "new">()
  return (
    <Card
      title={title}
      actions={
        kind.mayCreate(useMay()) && (
          <Button icon={Plus} onPress={() => setOpened("new")}>
            New {kind.noun}
          </Button>
        )
      }
    >
      {rules.length === 0 ? (
        <p className="muted">{none}</p>
      ) : (
        <Gradually items={rules} first={100}>
          {(shown) => <Records label={title} kind={kind} records={shown} onEdit={({ href }) => setOpened({ href })} />}
        </Gradually>
      )}
      {opened && <Editor kind={kind} address={opened} onClose={() => setOpened(undefined)} />}
    </Card>
  )
}

const IpTablesRules = ({ rules }: { readonly rules: Ruleset["ip_tables_rules"] }): ReactNode => (
  <Card title="Custom iptables rules">
    <p className="muted">
      Only agents that were started with --allow-iptables apply these, and no verdict takes them into account. A DROP
      can close what policy allows, and an ACCEPT opens nothing that policy blocks.
    </p>
    <ul className="records" aria-label="Custom iptables rules">
      {rules.map((rule) => (
        <li key={rule.href}>
          <div className="says">
            <Worded refs={refsOf(rule.actors)}>
              {(nameOf) => (
                <>
                  For IPv{rule.ip_version} on {sidePhrase(rule.actors, nameOf)}
                </>
              )}
            </Worded>
            {rule.statements.map(({ table_name, chain_name, parameters }, index) => (
              <p key={index} className="mono">{`-t ${table_name} -A ${chain_name} ${parameters}`}</p>
            ))}
            {rule.description && <p className="muted small">{rule.description}</p>}
          </div>
          <div className="row end">
            <StateBadges record={rule} />
          </div>
        </li>
      ))}
    </ul>
  </Card>
)

const pendingNotes = {
  create: "This ruleset is only in the draft, so no host follows it yet.",
  update: "Hosts do not follow the changes to this ruleset until they are provisioned.",
  delete: "This ruleset stays in force until its deletion is provisioned."
}

const Contents = ({ ruleset }: { readonly ruleset: Ruleset }): ReactNode => {
  const kind = useRulesets()
  const { href, scopes, limits, enabled, update_type } = ruleset
  const isWritable = isChangeable(kind, ruleset, useMay())
  const [allowRules, denyRules] = useMemo(() => {
    const holder = { href, scopes, isWritable, limits }
    return [allowRulesOf(holder), denyRulesOf(holder)] as const
  }, [href, scopes, isWritable, limits])
  return (
    <>
      {update_type && (
        <Notice tone="accent">
          {pendingNotes[update_type]} <Link to="/changes">Review the changes</Link>
        </Notice>
      )}
      {!enabled && <Notice tone="warn">This ruleset is disabled, so none of its rules counts.</Notice>}
      <Card title="Scope">
        <div>
          <kind.Summary record={ruleset} />
          <InForce kind={kind} record={ruleset} />
        </div>
      </Card>
      <Rules kind={allowRules} title="Allow rules" rules={ruleset.rules} none="This ruleset allows nothing." />
      <Rules kind={denyRules} title="Deny rules" rules={ruleset.deny_rules} none="This ruleset denies nothing." />
      {ruleset.ip_tables_rules.length > 0 && <IpTablesRules rules={ruleset.ip_tables_rules} />}
    </>
  )
}

const Opened = ({ id, onDeleted }: { readonly id: string; readonly onDeleted: () => void }): ReactNode => {
  const [may, kind] = [useMay(), useRulesets()]
  const found = useRead(["ruleset", id], ({ signal }) => api.ruleSets.get({ params: { id }, signal }))
  const [dialog, setDialog] = useState<"edit" | "delete">()
  const close = (): void => setDialog(undefined)
  const ruleset = found.data
  return (
    <Page
      title={ruleset?.name ?? "Ruleset"}
      lead={ruleset?.description}
      back={{ to: "/policy", text: "Rulesets" }}
      actions={
        ruleset &&
        isChangeable(kind, ruleset, may) && (
          <>
            <Button icon={Pencil} onPress={() => setDialog("edit")}>
              Edit ruleset
            </Button>
            {kind.mayDelete?.(ruleset) && (
              <Button icon={Trash2} onPress={() => setDialog("delete")}>
                Delete ruleset
              </Button>
            )}
          </>
        )
      }
    >
      <Loaded from={found}>{(loaded) => <Contents ruleset={loaded} />}</Loaded>
      {dialog === "edit" && <Editor kind={kind} address={{ params: { id } }} onClose={close} />}
      {dialog === "delete" && ruleset && (
        <DeleteDialog kind={kind} record={ruleset} onClose={close} onDeleted={onDeleted} />
      )}
    </Page>
  )
}

export default function RulesetPage(): ReactNode {
  const id = usePathId()
  const [isGone, setGone] = useState(false)
  return isGone ? <Navigate to="/policy" replace /> : <Opened key={id} id={id} onDeleted={() => setGone(true)} />
}
