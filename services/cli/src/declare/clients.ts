/** The arguments and help of the commands that look after a running service, and its jobs, keys, drafts and files. */
import { DraftStatus, JobKind, JobStatus, UsageGroup } from "@onetake/contracts";
import { type Command, Option } from "commander";
import { clientCommand, from, YES } from "./options.ts";
import { nonBlank, toMetadata, toNumber } from "./values.ts";

const ADMIN = new Option("--admin", "use the admin key: any tenant's job, and no limit on retries");
const LIMIT = new Option("--limit <count>", "how many to list").argParser(toNumber).default(20);

export function declareClientCommands(program: Command): void {
  declareJobs(program.command("jobs").description("look at jobs, and cancel, retry or recover them"));
  declareKeys(program.command("keys").description("manage caller keys; needs the admin key"));
  declareDrafts(program.command("drafts").description("decide on what agents want to publish; needs the admin key"));
  declareFiles(program.command("files").description("manage the uploaded pictures and audio"));
  clientCommand(program, "projects", "list the projects, with how many jobs each has")
    .option("--tenant <name>", "with --admin, whose projects; by default, the console's", nonBlank)
    .option("--admin", "use the admin key")
    .action(from(() => import("../commands/projects.ts"), "projects"));
  clientCommand(program, "reload", "make every process read the catalogue again; needs the admin key").action(
    from(() => import("../commands/reload.ts"), "reload"),
  );
  clientCommand(program, "usage", "show jobs and cost, and how much of each budget is used")
    .option("--from <date>", "by default, the first of the month")
    .option("--to <date>", "by default, today")
    .option("--by <groups>", `with commas between: ${UsageGroup.options.join(", ")} (default: day,key,kind)`, nonBlank)
    .option("--customer <id>", "only this customer", nonBlank)
    .addOption(new Option("--csv", "print the rows as CSV, for a spreadsheet").conflicts("json"))
    .option("--tenant <name>", "with --admin, only this tenant", nonBlank)
    .option("--admin", "use the admin key, and show every tenant")
    .action(from(() => import("../commands/usage.ts"), "usage"));
  clientCommand(program, "doctor", "find which layer is broken, and say how to mend it; it spends nothing")
    .addOption(
      new Option("--live", "also buy one smallest call from each provider, after showing the price").conflicts("show"),
    )
    .option("--show <voice>", "only print the request that a voice or an image model would send")
    .addOption(YES)
    .action(from(() => import("../commands/doctor.ts"), "doctor"));
}

function declareJobs(jobs: Command): void {
  const load = (): Promise<typeof import("../commands/jobs.ts")> => import("../commands/jobs.ts");
  const onJob = (name: string, description: string): Command =>
    clientCommand(jobs, `${name} <id>`, description).addOption(ADMIN);
  const onMatches = (name: string, description: string): Command =>
    clientCommand(jobs, name, description)
      .addOption(new Option("--status <status>", "only these").choices(JobStatus.options))
      .addOption(new Option("--kind <kind>", "only these").choices(JobKind.options))
      .option("--request-id <id>", "only the job with this requestId", nonBlank)
      .option("--customer <id>", "only this customer's jobs", nonBlank)
      .addOption(
        new Option("--webhook <state>", "only jobs whose event was given up or is failing").choices(["failed"]),
      )
      .option("--project <name>", "only this project's jobs", nonBlank)
      .option("--before <date>", "only jobs submitted before this date (UTC) or time", nonBlank)
      .option("--metadata <name=value>", "only jobs with this in their metadata; repeat it for each", toMetadata)
      .option("--tenant <name>", "with --admin, only this tenant's jobs", nonBlank)
      .addOption(ADMIN);
  onMatches("list", "list jobs, newest first")
    .addOption(LIMIT)
    .option("--cursor <id>", "go on from an earlier page")
    .action(from(load, "list"));
  onMatches("prune", "show the jobs that match, and then erase their inputs and files")
    .option("--dry-run", "only show them")
    .option("-y, --yes", "erase them without being asked")
    .action(from(() => import("../commands/prune.ts"), "prune"));
  clientCommand(jobs, "redeliver", "send again every webhook event that was given up or is failing")
    .addOption(ADMIN)
    .action(from(load, "redeliver"));
  onJob("show", "show a job and its history").action(from(load, "show"));
  onJob("cancel", "drop a job's unsent calls, and buy none of its calls again").action(from(load, "cancel"));
  onJob("retry", "run a failed job again, keeping its finished calls").addOption(YES).action(from(load, "retry"));
  onJob("recover", "look for an uncertain job's result, which is free")
    .addOption(new Option("--resend", "send it again instead, which may pay twice").conflicts(["abandon", "adopt"]))
    .addOption(new Option("--abandon", "give it up instead, and count it as billed").conflicts("adopt"))
    .option("--write-off", "as the admin, with one of those: do not charge the tenant for the doubtful attempt")
    .option("--adopt <candidate>", "as the admin: take a result that `jobs show --admin` offers")
    .addOption(YES)
    .action(from(load, "recover"));
  clientCommand(jobs, "write-off <id>", "as the admin, stop charging the tenant for a job's lost attempts").action(
    from(load, "writeOff"),
  );
}

function declareFiles(files: Command): void {
  const load = (): Promise<typeof import("../commands/files.ts")> => import("../commands/files.ts");
  clientCommand(files, "list", "list the files").action(from(load, "list"));
  clientCommand(files, "upload <path>", "upload a file, and print its ID").action(from(load, "upload"));
  clientCommand(files, "delete <id...>", "delete files; jobs keep their own copies").action(from(load, "remove"));
}

function declareDrafts(drafts: Command): void {
  const load = (): Promise<typeof import("../commands/drafts.ts")> => import("../commands/drafts.ts");
  const decision = (name: string, description: string): Command =>
    clientCommand(drafts, `${name} <id>`, description).action(from(load, "decide"));
  clientCommand(drafts, "list", "list drafts and posts, with their links")
    .addOption(new Option("--status <status>", "only these").choices(DraftStatus.options))
    .addOption(LIMIT)
    .action(from(load, "list"));
  decision("approve", "let a draft be published as its preview shows it");
  decision("reject", "refuse a draft, or take its approval back");
  decision("withdraw", "take a post down");
  decision("erase", "erase a draft's words and its preview for good");
}

function declareKeys(keys: Command): void {
  const load = (): Promise<typeof import("../commands/keys.ts")> => import("../commands/keys.ts");
  clientCommand(keys, "list", "list the keys").action(from(load, "list"));
  clientCommand(keys, "create <name>", "make a key and print it, this once")
    .requiredOption("--tenant <name>", "whose jobs it sees; the key that `up` makes belongs to `default`")
    .option("--reuse", "reuse its speech by default, on REST too")
    .option("--no-reuse", "buy its speech anew by default, on the OpenAI route and in the tools too")
    .option("--new-tenant", "make the tenant although another's name is nearly the same")
    .action(from(load, "create"));
  clientCommand(keys, "revoke <id>", "revoke a key at once, and hold its unsent jobs for approval")
    .option("--keep-jobs", "let its unsent jobs run, as for a rotation")
    .action(from(load, "revoke"));
}
