import type { KeyInfo } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { printJson, printLines, table } from "../remote/report.ts";

interface Options {
  json?: boolean;
}

export async function list({ json }: Options): Promise<void> {
  const keys = await connect("admin").listKeys();
  if (json) printJson({ keys });
  else printKeys(keys);
}

export async function create(
  name: string,
  { json, ...owner }: Options & { tenant: string; newTenant?: boolean; reuse?: boolean },
): Promise<void> {
  const created = await connect("admin").createKey({ ...owner, name });
  if (json) return printJson(created);
  printLines([`Made ${created.id} for the tenant ${owner.tenant}. Its key is shown only this once:`], process.stderr);
  printLines([created.key]);
}

export async function revoke(id: string, { json, keepJobs }: Options & { keepJobs?: boolean }): Promise<void> {
  const revoked = await connect("admin").revokeKey(id, { keepJobs });
  if (!keepJobs) printLines(["Its unsent jobs, if it has any, now await your approval."], process.stderr);
  if (json) printJson(revoked);
  else printKeys([revoked]);
}

function printKeys(keys: KeyInfo[]): void {
  const rows = keys.map(({ id, hint, revokedAt, tenant, name }) => [
    id,
    hint,
    revokedAt ? "revoked" : "active",
    tenant,
    name,
  ]);
  printLines(table([["ID", "KEY", "STATE", "TENANT", "NAME"], ...rows]));
}
