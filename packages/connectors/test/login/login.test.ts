// Loading the engine costs more than most of these tests do, so the three methods share one test file.
import "./ldap.js"
import "./radius.js"
import "./saml.js"
