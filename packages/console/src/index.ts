export { type ConsoleFile, consoleFiles } from "./files.js"
