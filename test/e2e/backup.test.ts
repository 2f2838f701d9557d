import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { download, Http } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";

it("restores a backup that was taken while running, by the manual's own commands", async () => {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/operations.md"), "utf8");
  const [, commands] = /^## Data and backups$.*?```sh\n(.*?)```/ms.exec(manual);
  const deployment = new Deployment();
  onTestFinished(() => deployment.stop("SIGTERM"));
  const first = await deployment.up();
  const key = readFileSync(join(deployment.folder, ".onetake/caller-key"), "utf8").trim();
  const request = { requestId: "kept", text: "Keep this.", voiceId: "narrator" };
  const { id, outputs } = await new Http(first.url, key).run("speech", request);
  const audio = await download(outputs[0].url);

  await execa("sh", ["-ec", commands], { cwd: deployment.folder });
  await first.stop();
  rmSync(join(deployment.folder, ".onetake"), { recursive: true });

  const restored = await deployment.up({ ONETAKE_DATA_DIR: "backup" });
  const replay = await new Http(restored.url, key).submit("speech", request);
  expect(replay).toMatchObject({ id, status: "Succeeded" });
  expect(await download(replay.outputs[0].url)).toEqual(audio);
});
