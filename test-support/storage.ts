export * from "../packages/testing/src/conformance/harness.js"
