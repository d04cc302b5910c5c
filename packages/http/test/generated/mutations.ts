// These are JSON text, since several would not survive `JSON.stringify`.
export const neverValid = [
  '"a\\u0000b"',
  '"\\ud800"',
  "1e999",
  "9007199254740993",
  '{"__proto__":{"polluted":1}}',
  '{"href":{"toString":1},"name":{"toString":1}}'
]
export const odd = ["null", "-1", "0", "0.5", "true", '""', '"constructor"', "[]", "[null]", "[[]]", "{}"]

export const wrongBodies = ["", "{", "null", "7", "[null]", '{"__proto__":{"polluted":1}}']
export const wrongIds = ["0", "00000000-0000-4000-8000-000000000000", "%00", "%E0%A4%A", "__proto__", "x".repeat(3000)]
export const wrongParameters = [
  "%00",
  "%ED%A0%80",
  "9".repeat(400),
  "-1",
  '{"href":{"toString":1}}',
  "[[null]]",
  "[".repeat(5000) + "]".repeat(5000)
]
export const oddHeaders = [
  { prefer: "respond-async" },
  { accept: "text/csv" },
  { accept: ";,q=" },
  { "content-type": "text/csv" },
  { "content-encoding": "gzip" },
  { "if-none-match": "*" },
  { "x-forwarded-for": "[" },
  { cookie: "=;%" },
  { authorization: "Basic AAA6AA==" }
]

const hole = "<hole>"

/** Every copy of a value with a hole in the place of one part, or of the whole. */
function* withHoles(value) {
  yield hole
  if (typeof value !== "object" || value === null) return
  for (const key of Object.keys(value)) {
    for (const part of withHoles(value[key]))
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: part })
  }
}

/** For each part of a body, a function that gives the body's JSON with other text in that place. */
export const placesIn = (body: unknown) =>
  [...withHoles(body)].map((copy) => (text: string) => JSON.stringify(copy).replace(`"${hole}"`, text))
