export { contact, lifecycle, pairingKey, staticPolicy } from "./agents.js"
export { draft } from "./draft.js"
export { job } from "./job.js"
export { lockout } from "./lockout.js"
