import { Problem } from "@onetake/contracts";
import { CONSOLE } from "./admission/policy.ts";
import type { ApiContext } from "./context.ts";

export async function listTenants({ access }: ApiContext): Promise<string[]> {
  const [keys, withSettings] = await Promise.all([access.keys.list(), access.controls.tenantsWithSettings()]);
  return [...new Set([...keys.map(({ tenant }) => tenant), ...withSettings, CONSOLE.tenant])].sort();
}

const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Default_Ignorable_Code_Point}_-]/gu, "");

/** A slip in a tenant's name would make a new tenant, outside the budget of the one that was meant. */
export async function refuseLookAlike(context: ApiContext, name: string, remedy: string): Promise<void> {
  const tenants = await listTenants(context);
  const meant = !tenants.includes(name) && tenants.find((each) => fold(each) === fold(name));
  if (meant) throw Problem.ofField("tenant", `would be a new one, beside ${JSON.stringify(meant)}. ${remedy}`);
}
