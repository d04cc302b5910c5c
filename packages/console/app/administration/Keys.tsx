import { KeyRound, Plus, Trash2 } from "lucide-react"
import { type ReactNode, useState } from "react"
import { type Caller, useCaller, useMay } from "../api/caller.js"
import { api } from "../api/client.js"
import { allOf, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { counted } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Time } from "../ui/marks.js"
import { Card } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { type Column, Table } from "../ui/Table.js"
import { type OrgKey, useOrgKeys, whole } from "./accounts.js"
import { AdministrationPage } from "./AdministrationPage.js"
import { Confirm } from "./Confirm.js"
import { Grants } from "./grants.js"
import { OwnKeyDialog, type ServiceAccount, ServiceKeyDialog } from "./key-dialogs.js"

type Key = Pick<OrgKey, "href" | "key_id" | "auth_username" | "name" | "created_at"> &
  Partial<Pick<OrgKey, "account" | "last_login_on">>

const nameColumn: Column<Key> = {
  name: "Key",
  cell: ({ name, auth_username }) => (
    <div className="holder">
      <strong>{name}</strong>
      <div className="muted mono nowrap">{auth_username}</div>
    </div>
  )
}
const madeColumn: Column<Key> = { name: "Made", cell: ({ created_at }) => <Time at={created_at} /> }

const deleteColumn = (onPress: (key: Key) => void): Column<Key> => ({
  name: "Actions",
  isNameHidden: true,
  align: "end",
  cell: (key) => (
    <Button
      variant="quiet"
      icon={Trash2}
      aria-label={`Delete the key ${key.name}, ${key.auth_username}`}
      onPress={() => onPress(key)}
    />
  )
})

const DeleteKey = ({ of: key, onClose }: { readonly of: Key; readonly onClose: () => void }): ReactNode => (
  <Confirm
    title={`Delete the key “${key.name}”`}
    submit="Delete the key"
    done="The key is deleted."
    write={() =>
      key.account ? api.apiKeys.deleteInOrg({ params: { id: key.key_id } }) : api.apiKeys.delete({ href: key.href })
    }
    onClose={onClose}
  >
    <p>
      Every program that uses <code>{key.auth_username}</code>
      {key.account && ` of ${key.account.name}`} is refused from its next request. A key cannot be brought back.
    </p>
    {key.last_login_on && (
      <p>
        It was last used <Time at={key.last_login_on} />.
      </p>
    )}
  </Confirm>
)

const OwnKeys = ({ user }: { readonly user: NonNullable<Caller["user"]> }): ReactNode => {
  const [dialog, setDialog] = useState<"make" | Key>()
  const found = useRead(["keys", user.href], ({ signal }) =>
    api.apiKeys.list({ href: user.href, query: whole, signal })
  )
  const close = (): void => setDialog(undefined)
  return (
    <>
      <Card
        title="Your keys"
        actions={
          user.local && (
            <Button variant="primary" icon={Plus} onPress={() => setDialog("make")}>
              Make a key
            </Button>
          )
        }
      >
        <Loaded from={found}>
          {(keys) => (
            <Table<Key>
              label="Your keys"
              rows={keys}
              keyOf={({ href }) => href}
              columns={[nameColumn, madeColumn, deleteColumn(setDialog)]}
              empty={
                <Empty icon={KeyRound} title="You have no API key.">
                  {user.local
                    ? "A key lets the commands and your own scripts act as you."
                    : "An account from a directory gets none, since a key would outlive it there. An owner can add a service account for a program."}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Card>
      {dialog === "make" ? (
        <OwnKeyDialog user={user} onClose={close} />
      ) : (
        dialog && <DeleteKey of={dialog} onClose={close} />
      )}
    </>
  )
}

const ServiceAccounts = ({ mayWrite }: { readonly mayWrite: boolean }): ReactNode => {
  const [keyFor, setKeyFor] = useState<{ readonly account?: ServiceAccount }>()
  const [doomed, setDoomed] = useState<ServiceAccount>()
  const found = useRead(["service accounts"], ({ signal }) =>
    allOf(api.serviceAccounts.list.pages({ query: { sort: "name" }, signal }))
  )
  return (
    <>
      <Card
        title="Service accounts"
        actions={
          mayWrite && (
            <Button icon={Plus} onPress={() => setKeyFor({})}>
              Add a service account
            </Button>
          )
        }
      >
        <Loaded from={found}>
          {(accounts) => (
            <Table
              label="Service accounts"
              rows={accounts}
              keyOf={({ href }) => href}
              empty={
                <Empty title="There is no service account.">
                  One gives a program keys and roles of its own, which stay when a person leaves.
                </Empty>
              }
              columns={[
                {
                  name: "Account",
                  cell: ({ name }) => (
                    <div className="holder">
                      <strong>{name}</strong>
                    </div>
                  )
                },
                { name: "Roles", cell: ({ permissions }) => <Grants grants={permissions} /> },
                { name: "Keys", align: "end", cell: ({ api_keys }) => api_keys.length },
                mayWrite && {
                  name: "Actions",
                  isNameHidden: true,
                  align: "end",
                  cell: (account) => (
                    <>
                      <Button
                        variant="quiet"
                        icon={KeyRound}
                        aria-label={`Make another key for ${account.name}`}
                        onPress={() => setKeyFor({ account })}
                      />
                      <Button
                        variant="quiet"
                        icon={Trash2}
                        aria-label={`Delete the account ${account.name}`}
                        onPress={() => setDoomed(account)}
                      />
                    </>
                  )
                }
              ]}
            />
          )}
        </Loaded>
      </Card>
      {keyFor && <ServiceKeyDialog {...keyFor} onClose={() => setKeyFor(undefined)} />}
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}`}
          submit="Delete the account"
          done="The service account is deleted."
          write={() => api.serviceAccounts.delete({ href: doomed.href })}
          onClose={() => setDoomed(undefined)}
        >
          <p>
            It goes for good, with its roles and {counted(doomed.api_keys.length, "key")}. Every program that uses it is
            refused from its next request.
          </p>
          <Grants grants={doomed.permissions} />
        </Confirm>
      )}
    </>
  )
}

const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" })

const expiryOf = ({ state, created_at, expires_in_seconds: life }: OrgKey): ReactNode => {
  if (state === "expired") return <Badge text="Expired" tone="warn" />
  return life < 0 ? (
    <span className="muted">Never</span>
  ) : (
    <span className="nowrap">{days.format(Date.parse(created_at) + 1000 * life)}</span>
  )
}

const OrgKeys = ({ mayWrite }: { readonly mayWrite: boolean }): ReactNode => {
  const [doomed, setDoomed] = useState<Key>()
  const title = useMay()("read", "users") ? "All keys of the org" : "Keys of service accounts"
  const columns: ReadonlyArray<Column<OrgKey> | false> = [
    nameColumn,
    {
      name: "Held by",
      cell: ({ account }) => (
        <div className="holder">
          {account.name}
          {account.type !== "user" && <div className="muted small">Service account</div>}
        </div>
      )
    },
    madeColumn,
    {
      name: "Last used",
      cell: ({ last_login_on: at }) => (at ? <Time at={at} /> : <span className="muted">Never</span>)
    },
    { name: "Expires", cell: expiryOf },
    mayWrite && deleteColumn(setDoomed)
  ]
  return (
    <>
      <Card title={title}>
        <Loaded from={useOrgKeys()}>
          {(keys) => (
            <Gradually items={keys} first={100}>
              {(shown) => (
                <Table
                  label={title}
                  rows={shown}
                  keyOf={({ href }) => href}
                  columns={columns}
                  empty={<Empty title="There are none." />}
                />
              )}
            </Gradually>
          )}
        </Loaded>
      </Card>
      {doomed && <DeleteKey of={doomed} onClose={() => setDoomed(undefined)} />}
    </>
  )
}

export default function Keys(): ReactNode {
  const [{ user }, may] = [useCaller(), useMay()]
  return (
    <AdministrationPage lead="A key’s secret is shown once, when the key is made.">
      {user && <OwnKeys user={user} />}
      {may("read", "access") ? (
        <>
          <ServiceAccounts mayWrite={may("write", "access")} />
          <OrgKeys mayWrite={may("write", "access")} />
        </>
      ) : (
        !user && <Empty icon={KeyRound} title="Your account has no API keys here." />
      )}
    </AdministrationPage>
  )
}
