import { canonicalJson, type Order } from "@onetake/contracts";

/** Equal for orders that would give the same sound or picture. Converting between formats is free. */
export const reuseKeyOf = (order: Order): string => canonicalJson({ ...order, format: undefined });
