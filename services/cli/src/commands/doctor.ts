import { type Check, isFault } from "../doctor/check.ts";
import { checkFolder } from "../doctor/folder-checks.ts";
import { checkJobs, type Spending } from "../doctor/job-checks.ts";
import { checkProviders } from "../doctor/provider-checks.ts";
import { checkService } from "../doctor/service-checks.ts";
import { showRequest } from "../doctor/show-request.ts";
import { findTarget } from "../doctor/target.ts";
import { checkTools } from "../doctor/tools-check.ts";
import { checkUncertain } from "../doctor/uncertain-checks.ts";
import { EXIT } from "../remote/exit.ts";
import { printLines, printResult } from "../remote/report.ts";

/** Lines are printed as they are found, so the columns cannot be fitted to them. */
const lineOf = ({ status, layer, name, message }: Check): string =>
  [(status === "fault" ? "FAULT" : status).padEnd(7), layer.padEnd(10), name.padEnd(18), message].join("  ");

export async function doctor({ json, show, ...spending }: Spending & { json?: boolean; show?: string }): Promise<void> {
  if (show !== undefined) {
    const request = await showRequest(show);
    return printResult({ json }, { request }, request.split(/\r?\n/));
  }
  const checks: Check[] = [];
  const report = (found: Check[]): void => {
    checks.push(...found);
    if (!json) printLines(found.map(lineOf));
  };

  const target = findTarget();
  const folder = await checkFolder(target);
  report(folder.checks);
  const [service, ...parts] = await checkService(target, folder.catalogue?.digest);
  report([service, ...parts.filter(({ layer }) => layer !== "receipt")]);
  report(await checkProviders(target, folder.catalogue));
  report([await checkTools(target, service)]);
  report(await checkJobs(target, checks, spending));
  report(await checkUncertain(target, service));
  report(parts.filter(({ layer }) => layer === "receipt"));

  const faultyLayers = [...new Set(checks.filter(isFault).map(({ layer }) => layer))];
  printResult({ json }, { faultyLayers, checks }, [
    "",
    faultyLayers.length > 0 ? `Broken: ${faultyLayers.join(", ")}.` : "No fault was found.",
  ]);
  process.exitCode = faultyLayers.length > 0 ? EXIT.failed : EXIT.ok;
}
