import { cataloguesDiffer } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { EXIT } from "../remote/exit.ts";
import { printJson, printLines, table } from "../remote/report.ts";

export async function reload({ json }: { json?: boolean }): Promise<void> {
  const list = await connect("admin").reloadCatalogue();
  const { processes } = list;
  if (json) printJson(list);
  else
    printLines(
      table([
        ["PROCESS", "HOST", "PID", "CATALOGUE"],
        ...processes.map(({ role, host, pid, catalogue }) => [role, host, `${pid}`, catalogue]),
      ]),
    );
  if (!cataloguesDiffer(processes)) return;
  printLines(
    ["These processes have different catalogue files. Give them all the same one, and reload again."],
    process.stderr,
  );
  process.exitCode = EXIT.failed;
}
