import { cataloguesDiffer } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { EXIT } from "../remote/exit.ts";
import { table } from "../remote/format.ts";
import { type Printing, printResult, tell } from "../remote/report.ts";

export async function reload(options: Printing): Promise<void> {
  const list = await connect({ admin: true }).reloadCatalogue();
  const rows = list.processes.map(({ role, host, pid, catalogue }) => [role, host, `${pid}`, catalogue]);
  printResult(options, list, table([["PROCESS", "HOST", "PID", "CATALOGUE"], ...rows]));
  if (!cataloguesDiffer(list.processes)) return;
  tell("These processes have different catalogue files. Give them all the same one, and reload again.");
  process.exitCode = EXIT.failed;
}
