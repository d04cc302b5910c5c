import { Plus, Trash2 } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useCaller, useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { Button } from "../ui/Button.js"
import { SearchField } from "../ui/fields.js"
import { Gradually } from "../ui/Gradually.js"
import { Empty, Loaded, Notice } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { useUrlState } from "../ui/url.js"
import { AdministrationPage, Only } from "./AdministrationPage.js"
import { Confirm } from "./Confirm.js"
import { GiveRoleDialog } from "./GiveRoleDialog.js"
import { Grants, holderKey, type Permission, roleName, Scope, usePermissions } from "./grants.js"

const nameOf = ({ holder }: Permission): string => holder.name ?? "Everybody"

const TakeAway = ({
  permission,
  all,
  onClose
}: {
  readonly permission: Permission
  readonly all: ReadonlyArray<Permission>
  readonly onClose: () => void
}): ReactNode => {
  const { holder, href } = permission
  const isOwn = holderKey(holder) === holderKey({ type: "user", name: useCaller().name })
  const kept = all.filter((other) => other.holder.href === holder.href && other.href !== href)
  return (
    <Confirm
      title="Take a role away"
      submit="Take it away"
      done="The role is taken away."
      write={() => api.permissions.delete({ href })}
      onClose={onClose}
    >
      <p>
        {holder.type === "group" && holder.name !== null && "Every member of "}
        <strong className="holder">{nameOf(permission)}</strong> loses this role at once, in open sessions and API keys
        too:
      </p>
      <Grants grants={[permission]} />
      <p className="muted">
        {kept.length > 0
          ? `These stay: ${kept.map(roleName).join(", ")}.`
          : "Somebody who is left with no role cannot sign in."}
      </p>
      {isOwn && <Notice tone="warn">This role is your own.</Notice>}
    </Confirm>
  )
}

const RoleList = (): ReactNode => {
  const [{ q = "" }, setUrl] = useUrlState<"q">()
  const mayWrite = useMay()("write", "access")
  const [dialog, setDialog] = useState<"give" | Permission>()
  const found = usePermissions()
  const close = (): void => setDialog(undefined)
  return (
    <AdministrationPage
      lead="Roles add up, and what no role gives is refused."
      actions={
        mayWrite && (
          <Button variant="primary" icon={Plus} onPress={() => setDialog("give")}>
            Give a role
          </Button>
        )
      }
    >
      <div className="filters">
        <SearchField label="Search by name or role" value={q} onChange={(text) => setUrl({ q: text })} />
      </div>
      <Loaded from={found}>
        {(all) => (
          <Gradually
            first={100}
            items={all
              .filter((each) => `${nameOf(each)} ${roleName(each)}`.toLowerCase().includes(q.trim().toLowerCase()))
              .toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)))}
          >
            {(shown) => (
              <Table
                label="Roles"
                rows={shown}
                keyOf={({ href }) => href}
                empty={<Empty title="No role matches." />}
                columns={[
                  {
                    name: "Who",
                    cell: (each) => (
                      <div className="holder">
                        <strong>{nameOf(each)}</strong>
                      </div>
                    )
                  },
                  { name: "Kind", cell: ({ holder }) => (holder.type === "user" ? "User" : "Group") },
                  { name: "Role", cell: (each) => <span className="nowrap">{roleName(each)}</span> },
                  { name: "Scope", cell: ({ scope }) => <Scope scope={scope} /> },
                  mayWrite && {
                    name: "Actions",
                    isNameHidden: true,
                    align: "end",
                    cell: (each) => (
                      <Button
                        variant="quiet"
                        icon={Trash2}
                        aria-label={`Take ${roleName(each)} from ${nameOf(each)}`}
                        onPress={() => setDialog(each)}
                      />
                    )
                  }
                ]}
              />
            )}
          </Gradually>
        )}
      </Loaded>
      {dialog === "give" ? (
        <GiveRoleDialog onClose={close} />
      ) : (
        dialog && <TakeAway permission={dialog} all={found.data ?? []} onClose={close} />
      )}
    </AdministrationPage>
  )
}

export default function Roles(): ReactNode {
  return (
    <Only reads="access">
      <RoleList />
    </Only>
  )
}
