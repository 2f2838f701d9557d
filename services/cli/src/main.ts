import { SetupError } from "@onetake/input";
import { VERSION } from "@onetake/server/version";
import { Command, Option } from "commander";
import { declareClientCommands } from "./declare/clients.ts";
import { declareMedia } from "./declare/media.ts";
import { EXIT, explainFailure } from "./remote/exit.ts";
import { printLines } from "./remote/report.ts";

// Each command is imported when it runs, so that none pays for loading the others' libraries.
const program = new Command("onetake")
  .description("Speech and image jobs: one requestId, one job, one charge.")
  .version(VERSION)
  .showHelpAfterError("Add --help to see what the command takes.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage));

program
  .command("up")
  .description("run the API and the workers, and a Redis of their own unless REDIS_URL is set")
  .option("--install", "install missing programs with apt-get or brew")
  .action(async (options: { install?: boolean }) => (await import("@onetake/server/processes/up")).up(options));

program
  .command("api")
  .description("run the API alone; needs REDIS_URL and ONETAKE_ADMIN_KEY")
  .action(async () => (await import("@onetake/server/processes/api")).api());

program
  .command("worker")
  .description("run workers alone; needs REDIS_URL")
  .option("--only <queues>", "some of tts,image,post,finish,webhook")
  .option("--health-port <port>", "answer health checks on this port")
  .option("--no-sender", "leave the calls to providers to an `onetake sender` that runs elsewhere")
  .action(async (options: { sender: boolean }) => (await import("@onetake/server/processes/worker")).worker(options));

program
  .command("sender")
  .description("hold the calls to providers, and do nothing else; needs REDIS_URL")
  .option("--health-port <port>", "answer health checks on this port")
  .addOption(new Option("--child").hideHelp())
  .action(async (options: { child?: boolean }) => (await import("@onetake/server/processes/sender")).sender(options));

const initCommand = program
  .command("init")
  .description("write a commented onetake.yaml")
  .argument("<provider...>", "one or more of the types below")
  .addOption(
    new Option("--region <region>", "china gives Chinese addresses, and prices in CNY").choices([
      "international",
      "china",
    ]),
  )
  .action(async (providers: string[], options: { region?: string }) =>
    (await import("./commands/init.ts")).init(providers, options),
  );

program
  .command("schema")
  .description("print the JSON Schema of onetake.yaml, by which an editor completes it")
  .action(async () => void process.stdout.write((await import("./commands/init.ts")).schemaText()));

program
  .command("backup")
  .description("copy Redis and the files into a new folder, while the service runs")
  .argument("<folder>")
  .action((folder: string) =>
    explainFailure(async () => printLines(await (await import("@onetake/server/backup/backup")).backup(folder))),
  );

program
  .command("restore")
  .description("put a backup in place, while the service is stopped; its unsent jobs then await approval")
  .argument("<folder>")
  .action((folder: string) =>
    explainFailure(async () => printLines(await (await import("@onetake/server/backup/restore")).restore(folder))),
  );

declareMedia(program);
declareClientCommands(program);

program
  .command("mcp")
  .description("serve the agents' tools over stdio, as a client of a running service")
  .option("--print-config", "print a block to paste into a desktop client")
  .action(async (options: { printConfig?: boolean }) => (await import("./commands/mcp.ts")).mcp(options));

async function main(): Promise<void> {
  // A reader such as `head` may leave early. The command goes on, since it may have paid work to save.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  // Help is written at once, so the vendors are loaded first, and only for this command.
  if (process.argv.includes("init"))
    initCommand.addHelpText("after", `\nTypes: ${(await import("@onetake/catalogue")).STARTER_NAMES.join(", ")}`);
  await program.parseAsync();
}

main().catch((error: unknown) => {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
});
