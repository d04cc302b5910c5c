import { QueryClientProvider } from "@tanstack/react-query"
import { StrictMode } from "react"
import { createRoot } from "react-dom/client"
import { queryClient } from "./api/queries.js"
import { App } from "./shell/App.js"
import { finishSingleSignOn } from "./sign-in/single-sign-on.js"
import "./styles/tokens.css"
import "./styles/base.css"
import "./styles/controls.css"
import "./styles/content.css"

const container = document.getElementById("root")
if (container === null) throw new Error("The page has no root element")

void finishSingleSignOn().then((failure) =>
  createRoot(container).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App signInFailure={failure} />
      </QueryClientProvider>
    </StrictMode>
  )
)
