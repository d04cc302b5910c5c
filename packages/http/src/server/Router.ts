import { Option } from "effect"
import { fullPath, type Operation } from "../operations/Operation.js"

/** A route, and the text that a request's path has for each of its parameters. */
export interface Match<R> {
  readonly route: R
  readonly segments: Readonly<Record<string, string>>
}

interface Node<R> {
  readonly fixed: Map<string, Node<R>>
  parameter: Node<R> | undefined
  /** The routes that end here, by method. Each has the names of its parameters, by their place in the path. */
  readonly ends: Map<string, { readonly route: R; readonly names: ReadonlyArray<readonly [number, string]> }>
}

const emptyNode = <R>(): Node<R> => ({ fixed: new Map(), parameter: undefined, ends: new Map() })

const childOf = <R>(node: Node<R>, part: string): Node<R> => {
  if (part.startsWith(":")) return (node.parameter ??= emptyNode())
  const child = node.fixed.get(part) ?? emptyNode()
  node.fixed.set(part, child)
  return child
}

/** The first node that fits the segments and passes the test. A fixed segment is tried before a parameter. */
const search = <R>(
  node: Node<R> | undefined,
  segments: ReadonlyArray<string>,
  depth: number,
  test: (node: Node<R>) => boolean
): Node<R> | undefined => {
  if (node === undefined) return undefined
  const segment = segments[depth]
  if (segment === undefined) return test(node) ? node : undefined
  return search(node.fixed.get(segment), segments, depth + 1, test) ?? search(node.parameter, segments, depth + 1, test)
}

const unescaped = Option.liftThrowable((parts: Array<string>) => parts.map(decodeURIComponent))

/** A path with a broken escape has no segments, and so fits no route. */
const segmentsOf = (path: string): ReadonlyArray<string> =>
  path.includes("%") ? Option.getOrElse(unescaped(path.split("/")), () => []) : path.split("/")

/** Finds the route of a request. Unlike the platform's router, it can tell a wrong method from an unknown path. */
export class Router<R extends { readonly operation: Operation }> {
  private readonly root = emptyNode<R>()

  constructor(routes: ReadonlyArray<R>) {
    for (const route of routes) {
      const { method } = route.operation
      const parts = fullPath(route.operation).split("/")
      const node = parts.reduce(childOf<R>, this.root)
      if (node.ends.has(method)) throw new Error(`Two routes serve ${method} ${parts.join("/")}`)
      const names = parts.flatMap((part, place) => (part.startsWith(":") ? [[place, part.slice(1)] as const] : []))
      node.ends.set(method, { route, names })
    }
  }

  find(method: string, path: string): Match<R> | undefined {
    const served = method === "HEAD" ? "GET" : method
    const texts = segmentsOf(path)
    const end = search(this.root, texts, 0, ({ ends }) => ends.has(served))?.ends.get(served)
    if (end === undefined) return undefined
    const segments: Record<string, string> = {}
    for (const [place, name] of end.names) segments[name] = texts[place] ?? ""
    return { route: end.route, segments }
  }

  /** The methods of the routes that fit a path best. */
  methodsAt(path: string): Array<string> {
    return [...(search(this.root, segmentsOf(path), 0, ({ ends }) => ends.size > 0)?.ends.keys() ?? [])]
  }
}
