/** The arguments and help of the commands that are clients of a running service. */
import { AudioFormat, DraftStatus, JobKind, JobStatus, SubtitleFormat } from "@onetake/contracts";
import { type Command, InvalidArgumentError, Option } from "commander";
import { explainFailure } from "./failure.ts";

const FOOTER = `
Talks to ONETAKE_URL with ONETAKE_KEY, else to the \`onetake up\` started in this folder.
Exit codes: 0 done, 1 failed, 2 refused or mistyped, 3 uncertain (it may have been billed).`;

const YES = new Option("-y, --yes", "agree to the price without being asked");
const ADMIN = new Option("--admin", "use the admin key: any tenant's job, and no limit on retries");
const REFRESH = new Option("--refresh", "buy again what a changed voice or model would now make differently");
const MAX_BYTES = new Option("--max-bytes <size>", "lower a picture's quality until it fits, as in 512kB");
const ENCODING = new Option("--encoding <name>", "the file's encoding, such as gb18030").default("utf-8");

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function toNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("It must be a number, 0 or more.");
  return Number(text);
}

/** An unset variable in a script would otherwise drop a filter, and match every job. */
function nonBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

function toMetadata(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as customer=42.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("A job has one value for each name.");
  return { ...earlier, [name]: value };
}

/** `load` imports the command's code only when it runs. Commander calls it with its arguments, then its options. */
function runs(command: Command, load: () => Promise<(...args: never[]) => Promise<void>>): void {
  command
    .option("--json", "print the result as JSON")
    .addHelpText("after", FOOTER)
    .action((...args) => explainFailure(async () => (await load())(...(args as never[]))));
}

const producing = (command: Command, extensions: string): Command =>
  command
    .requiredOption("-o, --out <file>", `where to save it: ${extensions}`)
    .option("--request-id <id>", "name the job yourself; by default its content names it")
    .addOption(REFRESH)
    .addOption(YES);

const speaking = (command: Command): Command =>
  command
    .option("--speed <factor>", "from 0.25 to 4 times the voice's own speed", toNumber)
    .option("--emotion <name>", "such as happy, for a voice that has emotions")
    .option("--instructions <text>", "how to say it, for a voice that takes instructions")
    .option("--pronounce <word=said>", "how a word is said; repeat it for each", collect);

const finishing = (command: Command): Command =>
  speaking(command)
    .option("--intro <file>", "music that fades under the first words")
    .option("--outro <file>", "music that rises under the last words")
    .option("--cover <file>", "a picture to write into the MP3")
    .option(
      "--tag <name=value>",
      "title, artist, album, track, year, genre, copyright or comment; repeat it for each",
      collect,
    )
    .option("--loudness <lufs>", "from -30 to -12 (default: -16)", (text) => -toNumber(text.replace(/^[-−]/, "")))
    .addOption(new Option("--subtitles <format>", "the subtitles' format").choices(SubtitleFormat.options))
    .addOption(ENCODING);

export function declareClientCommands(program: Command): void {
  declareMedia(program);
  declareJobs(program.command("jobs").description("look at jobs, and cancel, retry or recover them"));
  declareKeys(program.command("keys").description("manage caller keys; needs the admin key"));
  declareDrafts(program.command("drafts").description("decide on what agents want to publish; needs the admin key"));
  declareFiles(program.command("files").description("manage the uploaded pictures and audio"));
  runs(
    program.command("reload").description("make every process read the catalogue again; needs the admin key"),
    async () => (await import("../commands/reload.ts")).reload,
  );
  runs(
    program
      .command("usage")
      .description("show jobs and cost by day, key and kind, and how much of each budget is used")
      .option("--from <date>", "by default, the first of the month")
      .option("--to <date>", "by default, today")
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
      .addOption(YES),
    async () => (await import("../commands/doctor.ts")).doctor,
  );
}

function declareMedia(program: Command): void {
  runs(
    producing(
      speaking(program.command("say [text]").description("speak a text, or standard input, into an audio file")),
      ".wav or .mp3",
    )
      .option("--voice <id>", "by default, the first voice that takes the text")
      .addOption(ENCODING),
    async () => (await import("../commands/say.ts")).say,
  );
  runs(
    producing(program.command("draw <prompt>").description("generate a picture"), ".png, .jpg or .webp")
      .option("--title <text>", "typeset over the picture, with \\n for a new line; changing it keeps the picture")
      .option("--size <WxH>", "such as 3000x3000; a size that the model does not make is fitted")
      .addOption(MAX_BYTES)
      .option("--reference <file>", "a picture to work from, or an earlier job's ID; may be repeated", collect)
      .option("--model <id>", "the image model, if not the default")
      .option("--seed <number>", "for models that take one", toNumber),
    async () => (await import("../commands/draw.ts")).draw,
  );
  runs(
    producing(
      finishing(program.command("dialogue <script>")).description(
        "record a script, with subtitles; a rerun buys only the edits",
      ),
      ".wav or .mp3; the subtitles go beside it",
    )
      .option("--voice <role=id>", "who speaks a role; repeat it for each", collect)
      .option("--skip <role>", "leave a role's lines out; may be repeated", collect)
      .option("--retake <turns>", "buy these turns anew, such as 7,12", collect)
      .option("--gap <seconds>", "the pause between turns (default: 0.3)", toNumber),
    async () => (await import("../commands/dialogue.ts")).dialogue,
  );
  runs(
    finishing(program.command("narrate <book>"))
      .description("read a .txt, .md or .docx into a file for each chapter; a rerun buys only the edited paragraphs")
      .requiredOption("-o, --out <dir>", "the folder for the chapters")
      .option("--voice <id>", "by default the last run's, or else the first voice that takes the text")
      .addOption(new Option("--format <format>", "only an MP3 has tags").choices(AudioFormat.options).default("mp3"))
      .option("--gap <seconds>", "the pause between paragraphs (default: 0.7)", toNumber)
      .addOption(REFRESH)
      .addOption(YES),
    async () => (await import("../commands/narrate.ts")).narrate,
  );
  runs(
    speaking(program.command("batch <sheet>"))
      .description("make a file for each row of a sheet; a rerun buys only what is new")
      .requiredOption("-o, --out <dir>", "the folder for the files and their manifest")
      .addOption(ENCODING)
      .option("--voice <id>", "for rows that name no voice")
      .option("--model <id>", "for rows that name no image model")
      .addOption(
        new Option("--format <format>", "for rows that name no format").choices([
          ...AudioFormat.options,
          "png",
          "jpg",
          "webp",
        ]),
      )
      .option("--size <WxH>", "for rows that name no width and height")
      .addOption(MAX_BYTES)
      .option("--retry", "retry the rows whose jobs failed")
      .addOption(REFRESH)
      .addOption(YES),
    async () => (await import("../commands/batch.ts")).batch,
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
