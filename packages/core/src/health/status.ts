export type HealthStatus = "normal" | "warning" | "critical"

/** Usage warns from exactly 95%. */
export const usageStatus = (percent: number | null): HealthStatus =>
  percent !== null && percent >= 95 ? "warning" : "normal"

export const worstStatus = (statuses: ReadonlyArray<HealthStatus>): HealthStatus =>
  (["critical", "warning"] as const).find((status) => statuses.includes(status)) ?? "normal"
