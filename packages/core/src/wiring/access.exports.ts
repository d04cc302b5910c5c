// index
export { Authentication } from "../users/Authentication.js"

// schemas

// ports
