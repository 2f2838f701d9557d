import type { Budget } from "@onetake/contracts";

/** With neither a key nor a customer, it is the tenant's. */
export interface OwnedBudget {
  keyId?: string;
  customer?: string;
  budget: Budget;
}
