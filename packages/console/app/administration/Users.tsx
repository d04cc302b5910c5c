import { Check, Ellipsis, Lock, Mail, UserPlus } from "lucide-react"
import { type ReactNode, useState } from "react"
import { Menu, MenuItem, MenuTrigger, Popover } from "react-aria-components"
import { useCaller } from "../api/caller.js"
import { api } from "../api/client.js"
import { useAction } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { FormDialog } from "../ui/Dialog.js"
import { SearchField } from "../ui/fields.js"
import { counted } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, type Look, Time } from "../ui/marks.js"
import { Facts } from "../ui/Page.js"
import { Empty, Loaded } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { toast } from "../ui/toasts.js"
import { useUrlState } from "../ui/url.js"
import { useOrgKeys, type User, useUsers } from "./accounts.js"
import { AdministrationPage, Only } from "./AdministrationPage.js"
import { Confirm } from "./Confirm.js"
import { GiveRoleDialog } from "./GiveRoleDialog.js"
import { Grants, holderKey, type Permission, usePermissions } from "./grants.js"
import { InviteDialog, ReinviteDialog } from "./invitations.js"

interface Props {
  readonly user: User
  readonly onClose: () => void
}

const stateOf = ({ locked, local_profile }: User): Look => {
  if (locked) return { text: "Locked", tone: "bad", icon: Lock }
  return local_profile?.pending_invitation
    ? { text: "Invited", tone: "warn", icon: Mail }
    : { text: "Active", tone: "good", icon: Check }
}

/** Their own, their groups' as of their last sign-in, and everybody's. */
const permissionsOf = ({ username, effective_groups }: User, all: ReadonlyArray<Permission>): Array<Permission> => {
  const groups = [...effective_groups, null].map((name) => holderKey({ type: "group", name }))
  const keys = new Set([holderKey({ type: "user", name: username }), ...groups])
  return all.filter(({ holder }) => keys.has(holderKey(holder)))
}

const Affected = ({ user }: Pick<Props, "user">): ReactNode => {
  const permissions = usePermissions().data ?? []
  return (
    <Loaded from={useOrgKeys()}>
      {(keys) => (
        <Facts
          facts={{
            Roles: <Grants grants={permissionsOf(user, permissions)} />,
            "API keys":
              keys.flatMap(({ account, name }) => (account.href === user.href ? name : [])).join(", ") || "None"
          }}
        />
      )}
    </Loaded>
  )
}

const LockDialog = ({ user, onClose }: Props): ReactNode => (
  <Confirm
    title={`Lock ${user.username}`}
    submit="Lock"
    done="The user is locked."
    write={() => api.users.update({ href: user.href, body: { locked: true } })}
    onClose={onClose}
  >
    <p>Their sessions end at once. They cannot sign in, and their API keys are refused, until they are unlocked.</p>
    <Affected user={user} />
  </Confirm>
)

const UnlockDialog = ({ user, onClose }: Props): ReactNode => {
  const action = useAction(
    () => api.users.update({ href: user.href, body: { locked: false } }),
    () => {
      toast("The user is unlocked.")
      onClose()
    }
  )
  return (
    <FormDialog title={`Unlock ${user.username}`} submit="Unlock" action={action} onClose={onClose}>
      <p>They can sign in again, and their API keys work again.</p>
      <Affected user={user} />
    </FormDialog>
  )
}

const RemoveDialog = ({ user, onClose }: Props): ReactNode => (
  <Confirm
    title={`Remove ${user.username}`}
    submit="Remove"
    done="The user is removed."
    write={() => api.users.delete({ href: user.href })}
    onClose={onClose}
  >
    <p>
      Their sessions, their API keys and their own roles go too, for good.
      {user.type === "external" &&
        " The directory can still sign them in, with the roles of their groups. To keep them out, lock them instead."}
    </p>
    <Affected user={user} />
  </Confirm>
)

const dialogs = {
  "Give a role": ({ user, onClose }: Props) => <GiveRoleDialog username={user.username} onClose={onClose} />,
  "Invite again": ReinviteDialog,
  Lock: LockDialog,
  Unlock: UnlockDialog,
  Remove: RemoveDialog
}
type Verb = keyof typeof dialogs

const Actions = ({ user, onChoose }: Pick<Props, "user"> & { readonly onChoose: (verb: Verb) => void }): ReactNode => {
  const isOther = useCaller().user?.href !== user.href
  const verbs: Array<Verb | false | undefined> = [
    "Give a role",
    user.local_profile?.pending_invitation && "Invite again",
    user.locked ? "Unlock" : isOther && "Lock",
    isOther && "Remove"
  ]
  return (
    <MenuTrigger>
      <Button variant="quiet" icon={Ellipsis} aria-label={`Actions for ${user.username}`} />
      <Popover className="popover" placement="bottom end">
        <Menu className="options">
          {verbs.map(
            (verb) =>
              verb && (
                <MenuItem key={verb} onAction={() => onChoose(verb)}>
                  {verb}
                </MenuItem>
              )
          )}
        </Menu>
      </Popover>
    </MenuTrigger>
  )
}

const UserList = (): ReactNode => {
  const [{ q = "" }, setUrl] = useUrlState<"q">()
  const [isInviting, setInviting] = useState(false)
  const [task, setTask] = useState<{ readonly verb: Verb; readonly user: User }>()
  const [users, permissions] = [useUsers(), usePermissions()]
  const TaskDialog = task && dialogs[task.verb]
  const matching = (users.data ?? [])
    .filter(({ username, full_name }) =>
      `${username} ${full_name ?? ""}`.toLowerCase().includes(q.trim().toLowerCase())
    )
    .toSorted((a, b) => a.username.localeCompare(b.username))
  const table = (shown: ReadonlyArray<User>): ReactNode => (
    <Table
      label="Users"
      rows={shown}
      keyOf={({ href }) => href}
      empty={<Empty title="No user matches." />}
      columns={[
        {
          name: "User",
          cell: ({ username, full_name }) => (
            <div className="holder">
              <strong>{username}</strong>
              <div className="muted small">{full_name}</div>
            </div>
          )
        },
        { name: "State", cell: (user) => <Badge {...stateOf(user)} /> },
        { name: "Roles", cell: (user) => <Grants grants={permissionsOf(user, permissions.data ?? [])} /> },
        { name: "Account", cell: ({ type }) => (type === "local" ? "Local" : "Directory") },
        {
          name: "Last sign-in",
          cell: ({ last_login_on: at }) => (at ? <Time at={at} /> : <span className="muted">Never</span>)
        },
        {
          name: "Actions",
          isNameHidden: true,
          align: "end",
          cell: (user) => <Actions user={user} onChoose={(verb) => setTask({ verb, user })} />
        }
      ]}
    />
  )
  return (
    <AdministrationPage
      lead={users.data ? counted(users.data.length, "user") : "Users"}
      actions={
        <Button variant="primary" icon={UserPlus} onPress={() => setInviting(true)}>
          Invite a user
        </Button>
      }
    >
      <div className="filters">
        <SearchField label="Search by name" value={q} onChange={(text) => setUrl({ q: text })} />
      </div>
      <Loaded from={permissions}>
        {() => (
          <Loaded from={users}>
            {() => (
              <Gradually items={matching} first={100}>
                {table}
              </Gradually>
            )}
          </Loaded>
        )}
      </Loaded>
      {isInviting && <InviteDialog onClose={() => setInviting(false)} />}
      {task && TaskDialog && <TaskDialog user={task.user} onClose={() => setTask(undefined)} />}
    </AdministrationPage>
  )
}

export default function Users(): ReactNode {
  return (
    <Only reads="users">
      <UserList />
    </Only>
  )
}
