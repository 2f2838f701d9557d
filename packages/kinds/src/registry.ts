import { type JobKind, type Medium, type Order, type OrderOf, ToolKind } from "@onetake/contracts";
import type { Kind, Tool } from "./kind.ts";
import * as kinds from "./kinds/index.ts";
import type { MediumRules } from "./medium.ts";
import * as mediums from "./mediums/index.ts";

const EACH_KIND: { [K in JobKind]: Kind<K> } = kinds;
const EACH_MEDIUM: { [M in Medium]: MediumRules<OrderOf<M>> } = mediums;

export const KINDS: Record<JobKind, Kind> = EACH_KIND;
export const TOOLS = Object.fromEntries(ToolKind.options.map((kind) => [kind, EACH_KIND[kind].tool])) as Record<
  ToolKind,
  Tool
>;
export const MEDIUMS: Record<Medium, MediumRules<Order>> = EACH_MEDIUM;
