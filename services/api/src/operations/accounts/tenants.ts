import { Problem } from "@onetake/contracts";
import type { ApiContext } from "../../context/index.ts";
import type { Principal } from "../jobs/actions.ts";

const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Default_Ignorable_Code_Point}_-]/gu, "");

/** A slip in a tenant's name would make a new tenant, outside the budget of the one that was meant. */
export async function refuseLookAlike(context: ApiContext, name: string, remedy: string): Promise<void> {
  const tenants = await context.access.tenants();
  const meant = !tenants.includes(name) && tenants.find((each) => fold(each) === fold(name));
  if (meant) throw Problem.ofField("tenant", `would be a new one, beside ${JSON.stringify(meant)}. ${remedy}`);
}

/** The one tenant whose things a request may see. The admin sees all, unless they have `asked` for one. */
export function tenantSeenBy(principal: Principal, asked?: string, things = "data"): string | undefined {
  if (principal === "admin") return asked;
  if ((asked ?? principal.tenant) === principal.tenant) return principal.tenant;
  throw new Problem("forbidden", `A caller key sees only its own tenant's ${things}.`);
}
