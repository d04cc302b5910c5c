export { addresses, labelSet, mode, workload, workloadNames } from "./inventory.js"
export { estate, policy, policyChange, ruleSet } from "./policy.js"
export { endOf, everyPacket, flow, type Party, type Question, questions, traffic } from "./traffic.js"
