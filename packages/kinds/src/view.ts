/** How the console shows a kind of job. A view runs in the browser, so it imports nothing but types. */
export interface View {
  names: Record<"en" | "zh", string>;
  /** The field of the input that holds what was to be said or drawn. */
  wordsField: string;
  /** The other fields that say what is bought, for whoever approves the job. One that has its `usual` value is not shown. */
  orderFields: Record<string, Record<"en" | "zh", string> & { usual?: unknown }>;
}
