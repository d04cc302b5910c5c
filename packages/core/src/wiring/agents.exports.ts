// index
export { Agents } from "../agents/Agents.js"

// schemas
export { AgentId, OpenPort } from "../agents/model.js"

// ports
