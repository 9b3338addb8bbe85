import type { ColumnName } from "../../store/columns.ts";

export const diagnosisColumns = (others: readonly ColumnName[]): ColumnName[] => [...others];
