import { Effect, Either } from "effect"
import type { Refusal } from "../../base/errors.js"
import { paced, type Paced } from "../../base/runtime/pacing.js"
import { ServerIdentity } from "../../base/runtime/ServerIdentity.js"
import type { OrgId } from "../../base/schema/ids.js"
import { parse, under } from "../../base/schema/parse.js"
import { FlowStore } from "../../base/storage/FlowStore.js"
import { type Read, Store } from "../../store/catalog/Store.js"
import type { Reading } from "../../store/catalog/Transaction.js"
import { notingRegions, type Unanswered } from "../../traffic/regions.js"
import { connectionsIn, takingTurns } from "../connections/fold.js"
import { checkKeys, chooserOf, type TrafficSelection } from "../connections/selection.js"
import { draw, flowsOf, type Survey } from "./draw.js"
import { type Drawing, type LinkFlows, LinkRequest, MapRequest } from "./model.js"

const [parseMap, parseLink] = [parse(MapRequest), parse(LinkRequest)]

/** Who talks to whom, and what the active policy and the draft make of it. */
export class TrafficMap extends Effect.Service<TrafficMap>()("firebreak/TrafficMap", {
  effect: Effect.gen(function* () {
    const store = yield* Store
    const server = yield* ServerIdentity
    const flowStore = yield* FlowStore
    const inTurn = takingTurns()

    const surveyed = <A>(reading: Reading, selection: TrafficSelection, work: (survey: Survey) => Paced<A>) =>
      Effect.gen(function* () {
        const isChosen = yield* chooserOf(reading, selection)
        const [hosts, unansweredRegions] = yield* notingRegions(connectionsIn(reading, selection))
        return { ...(yield* paced(() => work({ reading, server, isChosen, hosts }))), unansweredRegions }
      }).pipe(Effect.provideService(FlowStore, flowStore), (turn) => inTurn(reading.view.orgId, turn))

    return {
      /** Groups recorded traffic into the nodes and links of the map. */
      draw: (orgId: OrgId, input: MapRequest = {}): Read<Drawing & Unanswered, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["policy", "read"])
          const request = yield* parseMap(input)
          yield* checkKeys(reading.view, request.by)
          return yield* surveyed(reading, request, (survey) => draw(survey, request))
        }),

      /** Gives the flows behind one link of the map. */
      flowsOfLink: (orgId: OrgId, input: LinkRequest): Read<LinkFlows & Unanswered, Refusal> =>
        Effect.gen(function* () {
          const reading = yield* store.read(orgId, ["policy", "read"])
          const request = yield* parseLink(input)
          yield* Either.mapLeft(checkKeys(reading.view, request.link.by), under("link"))
          return yield* surveyed(reading, request, (survey) => flowsOf(survey, request))
        })
    }
  })
}) {}
