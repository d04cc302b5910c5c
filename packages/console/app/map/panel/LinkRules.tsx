import { Plus } from "lucide-react"
import type { ReactNode } from "react"
import { useMay } from "../../api/caller.js"
import { api } from "../../api/client.js"
import { messageOf } from "../../api/problems.js"
import { useAction, useRead } from "../../api/queries.js"
import { Suggestion } from "../../suggestions/Suggestion.js"
import { Button } from "../../ui/Button.js"
import { Loaded, Notice } from "../../ui/states.js"
import { toast } from "../../ui/toasts.js"
import type { LinkQuestion } from "../drawing.js"

/** The rules that would allow a link, or why the server suggests none. */
export const LinkRules = ({ body }: { readonly body: LinkQuestion }): ReactNode => {
  const mayWrite = useMay()("write", "rule_sets")
  const found = useRead(["link rules", body], ({ signal }) => api.suggestions.suggest({ body, signal }))
  const add = useAction(
    (id: string) => api.suggestions.apply({ body: { ...body, ids: [id] } }),
    () => toast("Added the rule to the draft. Hosts get it once that is provisioned.")
  )
  return (
    <Loaded from={found} waiting="Looking for a rule…">
      {({ suggestions, apart }) => {
        const rules = suggestions.filter(({ kind }) => kind === "allow")
        return (
          <>
            {add.error && <Notice tone="bad">{messageOf(add.error)}</Notice>}
            {rules.map((rule) => (
              <div key={rule.id} className="map-rule stack tight">
                <Suggestion {...rule} />
                {rule.may_apply ? (
                  <Button
                    icon={Plus}
                    variant={rules.length === 1 && rule.is_recommended ? "primary" : "plain"}
                    isPending={add.isPending || (add.isSuccess && found.isFetching)}
                    onPress={() => add.mutate(rule.id)}
                  >
                    Add to the draft
                  </Button>
                ) : (
                  mayWrite && <p className="muted small">Your roles do not let you write this rule.</p>
                )}
              </div>
            ))}
            {apart.map(({ services, reason }, index) => (
              <Notice key={index}>
                No rule is suggested for {services.join(", ")}. {reason.replace(/\.?$/, ".")}
              </Notice>
            ))}
            {rules.length + apart.length === 0 && <p className="muted">No rule is suggested.</p>}
          </>
        )
      }}
    </Loaded>
  )
}
