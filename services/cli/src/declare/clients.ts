/** The arguments and help of the commands that are clients of a running service. */
import { DraftStatus, JobKind, JobStatus, UsageGroup } from "@onetake/contracts";
import { type Command, Option } from "commander";
import { declareMedia } from "./media.ts";
import { ADMIN, nonBlank, runs, toMetadata, toNumber, YES } from "./options.ts";

export function declareClientCommands(program: Command): void {
  declareMedia(program);
  declareJobs(program.command("jobs").description("look at jobs, and cancel, retry or recover them"));
  declareKeys(program.command("keys").description("manage caller keys; needs the admin key"));
  declareDrafts(program.command("drafts").description("decide on what agents want to publish; needs the admin key"));
  declareFiles(program.command("files").description("manage the uploaded pictures and audio"));
  runs(
    program
      .command("projects")
      .description("list the projects, with how many jobs each has")
      .option("--tenant <name>", "with --admin, whose projects; by default, the console's", nonBlank)
      .option("--admin", "use the admin key"),
    async () => (await import("../commands/projects.ts")).projects,
  );
  runs(
    program.command("reload").description("make every process read the catalogue again; needs the admin key"),
    async () => (await import("../commands/reload.ts")).reload,
  );
  runs(
    program
      .command("usage")
      .description("show jobs and cost, and how much of each budget is used")
      .option("--from <date>", "by default, the first of the month")
      .option("--to <date>", "by default, today")
      .option(
        "--by <groups>",
        `with commas between: ${UsageGroup.options.join(", ")} (default: day,key,kind)`,
        nonBlank,
      )
      .option("--customer <id>", "only this customer", nonBlank)
      .option("--csv", "print the rows as CSV, for a spreadsheet")
      .option("--tenant <name>", "with --admin, only this tenant", nonBlank)
      .option("--admin", "use the admin key, and show every tenant"),
    async () => (await import("../commands/usage.ts")).usage,
  );
  runs(
    program
      .command("doctor")
      .description("find which layer is broken, and say how to mend it; it spends nothing")
      .option("--live", "also buy one smallest call from each provider, after showing the price")
      .addOption(
        new Option("--show <voice>", "only print the request that a voice or an image model would send").conflicts(
          "live",
        ),
      )
      .addOption(YES),
    async () => (await import("../commands/doctor.ts")).doctor,
  );
}

function declareJobs(jobs: Command): void {
  const load = (): Promise<typeof import("../commands/jobs.ts")> => import("../commands/jobs.ts");
  const onJob = (name: string, description: string): Command =>
    jobs.command(`${name} <id>`).description(description).addOption(ADMIN);
  const filtering = (command: Command): Command =>
    command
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
  runs(
    filtering(jobs.command("list").description("list jobs, newest first"))
      .option("--limit <count>", "how many to list", toNumber, 20)
      .option("--cursor <id>", "go on from an earlier page"),
    async () => (await load()).list,
  );
  runs(
    filtering(jobs.command("prune").description("show the jobs that match, and then erase their inputs and files"))
      .option("--dry-run", "only show them")
      .option("-y, --yes", "erase them without being asked"),
    async () => (await import("../commands/prune.ts")).prune,
  );
  runs(
    jobs
      .command("redeliver")
      .description("send again every webhook event that was given up or is failing")
      .addOption(ADMIN),
    async () => (await load()).redeliver,
  );
  runs(onJob("show", "show a job and its history"), async () => (await load()).show);
  runs(
    onJob("cancel", "drop a job's unsent calls, and buy none of its calls again"),
    async () => (await load()).cancel,
  );
  runs(
    onJob("retry", "run a failed job again, keeping its finished calls").addOption(YES),
    async () => (await load()).retry,
  );
  runs(
    onJob("recover", "look for an uncertain job's result, which is free")
      .addOption(new Option("--resend", "send it again instead, which may pay twice").conflicts("abandon"))
      .option("--abandon", "give it up instead, and count it as billed")
      .option("--write-off", "as the admin, with one of those: do not charge the tenant for the doubtful attempt")
      .addOption(
        new Option("--adopt <candidate>", "as the admin: take a result that `jobs show --admin` offers").conflicts([
          "resend",
          "abandon",
        ]),
      )
      .addOption(YES),
    async () => (await load()).recover,
  );
  runs(
    jobs.command("write-off <id>").description("as the admin, stop charging the tenant for a job's lost attempts"),
    async () => (await load()).writeOff,
  );
}

function declareFiles(files: Command): void {
  const load = (): Promise<typeof import("../commands/files.ts")> => import("../commands/files.ts");
  runs(files.command("list").description("list the files"), async () => (await load()).list);
  runs(
    files.command("upload <path>").description("upload a file, and print its ID"),
    async () => (await load()).upload,
  );
  runs(
    files.command("delete <id...>").description("delete files; jobs keep their own copies"),
    async () => (await load()).remove,
  );
}

function declareDrafts(drafts: Command): void {
  const load = (): Promise<typeof import("../commands/drafts.ts")> => import("../commands/drafts.ts");
  runs(
    drafts
      .command("list")
      .description("list drafts and posts, with their links")
      .addOption(new Option("--status <status>", "only these").choices(DraftStatus.options))
      .option("--limit <count>", "how many to list", toNumber, 20),
    async () => (await load()).list,
  );
  const decisions = [
    ["approve", "let a draft be published as its preview shows it"],
    ["reject", "refuse a draft, or take its approval back"],
    ["withdraw", "take a post down"],
    ["erase", "erase a draft's words and its preview for good"],
  ] as const;
  for (const [name, description] of decisions)
    runs(drafts.command(`${name} <id>`).description(description), async () => (await load()).decide(name));
}

function declareKeys(keys: Command): void {
  const load = (): Promise<typeof import("../commands/keys.ts")> => import("../commands/keys.ts");
  runs(keys.command("list").description("list the keys"), async () => (await load()).list);
  runs(
    keys
      .command("create <name>")
      .description("make a key and print it, this once")
      .requiredOption("--tenant <name>", "whose jobs it sees; the key that `up` makes belongs to `default`")
      .option("--reuse", "reuse its speech by default, on REST too")
      .option("--no-reuse", "buy its speech anew by default, on the OpenAI route and in the tools too")
      .option("--new-tenant", "make the tenant although another's name is nearly the same"),
    async () => (await load()).create,
  );
  runs(
    keys
      .command("revoke <id>")
      .description("revoke a key at once, and hold its unsent jobs for approval")
      .option("--keep-jobs", "let its unsent jobs run, as for a rotation"),
    async () => (await load()).revoke,
  );
}
