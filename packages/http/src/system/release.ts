/** Firebreak's own version. A test holds it to the package's. */
export const release = "0.2.0"

/** Clients turn features on by this version, which is the newest of the API that we speak. */
export const productVersion = {
  version: "23.5.0",
  build: 1,
  longDisplay: "23.5.0-1",
  shortDisplay: "23.5.0",
  releaseInfo: `Firebreak ${release}`,
  engineeringInfo: ""
}
