import type { JobKind } from "@onetake/contracts";
import { VIEWS } from "@onetake/kinds/views";

export const kindNamesIn = (language: "en" | "zh"): Record<JobKind, string> =>
  Object.fromEntries(Object.entries(VIEWS).map(([kind, { names }]) => [kind, names[language]])) as Record<
    JobKind,
    string
  >;
