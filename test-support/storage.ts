// The conformance suite's helpers, which its package does not export.
export * from "../packages/testing/src/conformance/harness.js"
