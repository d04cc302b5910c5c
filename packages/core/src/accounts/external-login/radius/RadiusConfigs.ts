import { Effect, Either } from "effect"
import { Store } from "../../../store/catalog/Store.js"
import type { ShownBy } from "../../../store/resources/crud.js"
import { Resource } from "../../../store/resources/Resource.js"
import type { GivenKey } from "../../../store/secrets/SecretKey.js"
import { hasSecret, putSecret, removeSecret } from "../../../store/secrets/vault.js"
import { authorNamesAfter } from "../model.js"
import { checkKeptSecret, checkServer, serverList, type ServerList } from "../servers.js"
import { radius } from "./login.js"
import { RadiusConfigId, RadiusConfigInput, radiusConfigKind } from "./model.js"

const radiusConfigs = (key: GivenKey) =>
  new Resource({
    kind: radiusConfigKind,
    capability: "authentication",
    input: RadiusConfigInput,
    id: (tx) => RadiusConfigId.make(tx.uuid()),
    build: ({ secret, ...fields }, { tx, stored, previous }) =>
      Either.gen(function* () {
        const config = { ...fields, ...authorNamesAfter(tx, previous), ...stored }
        yield* checkServer(radiusConfigKind, config, tx.view.table(radiusConfigKind).allLive())
        if (secret !== undefined) yield* putSecret(tx, key, stored.id, secret)
        else yield* checkKeptSecret(tx.view, [previous, config], { field: "secret", route: ["address", "port"] })
        return config
      }),
    filters: {},
    hidden: ["creator", "editor"],
    details: ({ id }, { view }) => ({ isSecretSet: hasSecret(view, id) }),
    onDelete: ({ id }, tx) => Either.right(removeSecret(tx, id))
  })

export interface ShownRadiusConfig extends ShownBy<ReturnType<typeof radiusConfigs>> {}

/** The servers that check passwords while the method is RADIUS. */
export class RadiusConfigs extends Effect.Service<RadiusConfigs>()("firebreak/RadiusConfigs", {
  effect: Effect.map(Store, (store): ServerList<RadiusConfigId, ShownRadiusConfig, RadiusConfigInput> =>
    serverList(store, radius, radiusConfigs)
  )
}) {}
