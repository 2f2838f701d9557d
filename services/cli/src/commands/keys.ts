import type { KeyInfo } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { table } from "../remote/format.ts";
import { type Printing, printResult, tell } from "../remote/report.ts";

type NewKey = Printing & { tenant: string; newTenant?: boolean; reuse?: boolean };

const stateOf = ({ revokedAt }: KeyInfo): string => (revokedAt ? "revoked" : "active");

function keyTable(keys: KeyInfo[]): string[] {
  const rows = keys.map((key) => [key.id, key.hint, stateOf(key), key.tenant, key.name]);
  return table([["ID", "KEY", "STATE", "TENANT", "NAME"], ...rows]);
}

export async function list(options: Printing): Promise<void> {
  const keys = await connect({ admin: true }).listKeys();
  printResult(options, { keys }, keyTable(keys));
}

export async function create(name: string, { json, ...owner }: NewKey): Promise<void> {
  const created = await connect({ admin: true }).createKey({ ...owner, name });
  if (!json) tell(`Made ${created.id} for the tenant ${owner.tenant}. Its key is shown only this once:`);
  printResult({ json }, created, [created.key]);
}

export async function revoke(id: string, { json, keepJobs }: Printing & { keepJobs?: boolean }): Promise<void> {
  const revoked = await connect({ admin: true }).revokeKey(id, { keepJobs });
  if (!keepJobs) tell("Its unsent jobs, if it has any, now await your approval.");
  printResult({ json }, revoked, keyTable([revoked]));
}
