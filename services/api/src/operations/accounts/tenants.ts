import { Problem } from "@onetake/contracts";
import type { ApiContext } from "../../context/index.ts";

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
