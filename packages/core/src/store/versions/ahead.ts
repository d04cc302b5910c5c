import { atOnce, type Paced } from "../../base/runtime/pacing.js"

/** Work of a write that can be done before the write lock is taken, since it reads only some input and what is stored. */
export class Ahead<Given extends object, Stored, A> {
  private readonly done = new WeakMap<Given, { readonly stored: Stored; readonly result: A }>()

  constructor(private readonly work: (given: Given, stored: Stored) => Paced<A>) {}

  /** Does the work in slices. `given` must not change afterwards. */
  *prepare(given: Given, stored: Stored): Paced<void> {
    this.done.set(given, { stored, result: yield* this.work(given, stored) })
  }

  /** The result that was prepared for this very input and this very stored value, or else a new one. */
  take(given: Given, stored: Stored): A {
    const done = this.done.get(given)
    this.done.delete(given)
    return done !== undefined && done.stored === stored ? done.result : atOnce(this.work(given, stored))
  }
}
