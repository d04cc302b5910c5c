// This module holds Swagger UI, which is megabytes of text, so it is loaded only when the page is asked for.
import { HttpApiSwagger, HttpLayerRouter } from "@effect/platform"
import type { define } from "./definition.js"

/** The page holds Swagger UI and the document inline. */
export const docsPageOf = (api: ReturnType<typeof define>) =>
  HttpLayerRouter.toHttpEffect(HttpApiSwagger.layerHttpLayerRouter({ api, path: "/docs" }))
