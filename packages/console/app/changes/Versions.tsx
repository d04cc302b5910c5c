import { Link } from "@tanstack/react-router"
import { Check, History } from "lucide-react"
import { type ReactNode, useState } from "react"
import { useCaller, useMay } from "../api/caller.js"
import { api, idOf } from "../api/client.js"
import { allOf, useRead } from "../api/queries.js"
import { Button } from "../ui/Button.js"
import { formatNumber } from "../ui/format.js"
import { Gradually } from "../ui/Gradually.js"
import { Badge, Time } from "../ui/marks.js"
import { Loaded } from "../ui/states.js"
import { Table } from "../ui/Table.js"
import { ChangesPage } from "./ChangesPage.js"
import { RollbackDialog, useVersions, type Version } from "./history.js"

/** Names the maker of a version, as far as the caller's roles show other accounts. */
const useMakers = (): ((version: Version) => ReactNode) => {
  const [caller, may] = [useCaller(), useMay()]
  const [seesUsers, seesAccounts] = [may("read", "users"), may("read", "access")]
  const { data: names } = useRead(["makers", seesUsers, seesAccounts], async ({ signal }) => {
    const users = seesUsers ? await api.users.list({ query: { max_results: 100_000 }, signal }) : []
    const accounts = seesAccounts ? await allOf(api.serviceAccounts.list.pages({ signal })) : []
    return new Map([
      ...users.map((user) => [idOf(user), user.username] as const),
      ...accounts.map((account) => [idOf(account), account.name] as const)
    ])
  })
  return ({ created_by: maker }) => {
    if (maker.href === caller.user?.href) return caller.name
    if (maker.href === "/users/0") return "System"
    if (maker.href.startsWith("/host_users/")) return decodeURIComponent(idOf(maker))
    return (
      names?.get(idOf(maker)) ?? (
        <span className="muted">{maker.href.startsWith("/users/") ? "Another user" : "A service account"}</span>
      )
    )
  }
}

export default function Versions(): ReactNode {
  const [found, makerOf, may] = [useVersions(), useMakers(), useMay()]
  const [target, setTarget] = useState<number>()
  const [active, oldest] = [found.data?.[0]?.version, found.data?.at(-1)?.version]
  return (
    <ChangesPage lead="Each provision and each rollback makes a version, which never changes.">
      <Loaded from={found}>
        {(versions) => (
          <Gradually items={versions} first={50}>
            {(shown) => (
              <Table
                label="Versions"
                rows={shown}
                keyOf={({ version }) => version}
                columns={[
                  {
                    name: "Version",
                    cell: ({ version }) => (
                      <span className="nowrap">
                        {version === oldest ? (
                          `Version ${version}`
                        ) : (
                          <Link to="/changes/compare" search={{ from: String(version - 1), to: String(version) }}>
                            Version {version}
                          </Link>
                        )}{" "}
                        {version === active && <Badge text="Active" tone="good" icon={Check} />}
                      </span>
                    )
                  },
                  {
                    name: "Message",
                    cell: ({ commit_message }) => <div className="version-message">{commit_message}</div>
                  },
                  { name: "Made", cell: ({ created_at }) => <Time at={created_at} /> },
                  { name: "By", cell: makerOf },
                  { name: "Workloads reached", align: "end", cell: (each) => formatNumber(each.workloads_affected) },
                  may("write", "policy_restore") && {
                    name: "Actions",
                    isNameHidden: true,
                    align: "end",
                    cell: ({ version }) =>
                      version !== active && (
                        <Button
                          variant="quiet"
                          icon={History}
                          aria-label={`Roll back to version ${version}`}
                          onPress={() => setTarget(version)}
                        >
                          Roll back
                        </Button>
                      )
                  }
                ]}
              />
            )}
          </Gradually>
        )}
      </Loaded>
      {target !== undefined && <RollbackDialog version={target} onClose={() => setTarget(undefined)} />}
    </ChangesPage>
  )
}
