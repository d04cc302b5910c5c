/** These are not flags, because any user of the machine can read a process's arguments. */
export const ownerVariables = {
  username: "FIREBREAK_OWNER_USERNAME",
  password: "FIREBREAK_OWNER_PASSWORD",
  authUsername: "FIREBREAK_API_KEY",
  secret: "FIREBREAK_API_SECRET"
}
