/// <reference types="vite/client" />
import type { JobKind } from "@onetake/contracts";
import type { View } from "./view.ts";

/** The registry would bring Node's modules into the browser, so the console's bundler collects the views by their place. */
const found = import.meta.glob<View>("./kinds/*/view.ts", { eager: true, import: "default" });

export const VIEWS = Object.fromEntries(
  Object.entries(found).map(([path, view]) => [path.split("/")[2], view]),
) as Record<JobKind, View>;
