export { hostProbe } from "./host/probe.js"
export { nativeScrypt } from "./host/scrypt.js"
