/**
 * A function that is made only when it is first called. Parsers are declared beside their schemas, and making them all
 * as the modules load would slow the start of every program for the sake of the few that it uses.
 */
export const onFirstCall = <Args extends Array<unknown>, A>(
  make: () => (...args: Args) => A
): ((...args: Args) => A) => {
  let made: ((...args: Args) => A) | undefined
  return (...args) => (made ??= make())(...args)
}
