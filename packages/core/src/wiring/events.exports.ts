// index
export { Health } from "../health/Health.js"

// schemas

// ports
