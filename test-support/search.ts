// Every seeded test reads these. A longer search: FIREBREAK_SEED=7 FIREBREAK_EFFORT=20 npx vitest run --testTimeout 0 FILE
export const seed = Number(process.env.FIREBREAK_SEED ?? 1)
export const effort = Number(process.env.FIREBREAK_EFFORT ?? 1)
