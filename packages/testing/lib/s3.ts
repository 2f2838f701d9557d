import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { findProgram } from "@onetake/config";
import { dockerAnswers } from "./docker.ts";
import { freePort } from "./free-port.ts";
import { until } from "./until.ts";

interface Server {
  endpoint: string;
  log(): string;
  stop(): Promise<void>;
}

const BUCKET = "media";
const OWNER = { accessKeyId: "owner", secretAccessKey: "owner-secret-for-tests" };
const USER = { accessKeyId: "user", secretAccessKey: "user-secret-for-tests" };

const identity = ({ accessKeyId, secretAccessKey }: typeof USER, actions: string[]) => ({
  name: accessKeyId,
  credentials: [{ accessKey: accessKeyId, secretKey: secretAccessKey }],
  actions,
});
const IDENTITIES = JSON.stringify({
  identities: [identity(OWNER, ["Admin"]), identity(USER, ["Read", "Write", "List"])],
});
const SETTINGS = [
  "-s3",
  "-s3.port.iceberg=0",
  "-master.telemetry=false",
  "-master.volumeSizeLimitMB=64",
  "-volume.max=32",
];

const PARTS = ["s3", "master", "volume", "filer"];

const INSTALLED_BY_CI = join(import.meta.dirname, "../../../.ci/seaweedfs/bin/weed");
const weed = findProgram("weed", INSTALLED_BY_CI);

/** Whether `startS3` can work here. If not it says so, and in CI it throws. */
export async function canStartS3(): Promise<boolean> {
  if (weed || (await dockerAnswers())) return true;
  const reason = "The S3 tests need Docker, or SeaweedFS's `weed` on the PATH";
  if (process.env.CI === "true") throw new Error(`${reason}.`);
  process.stderr.write(`SKIPPED: ${reason}.\n`);
  return false;
}

/** SeaweedFS with one empty bucket: a local process where it is installed, else a container. */
export async function startS3() {
  const { endpoint, log, stop } = await (weed ? startProcess(weed) : startContainer());
  const connection = { endpoint, region: "us-east-1", isPathStyle: true };
  const owner = new S3Client({
    endpoint,
    region: connection.region,
    forcePathStyle: true,
    credentials: OWNER,
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
  const abortSignal = AbortSignal.timeout(80_000);
  const succeeds = (command) => owner.send(command, { abortSignal }).then(Boolean, () => false);
  try {
    await until(abortSignal, () => succeeds(new CreateBucketCommand({ Bucket: BUCKET })), 100);
    // It answers before it has anywhere to keep bytes.
    await until(abortSignal, () => succeeds(new PutObjectCommand({ Bucket: BUCKET, Key: "ready", Body: "x" })), 100);
  } catch {
    await stop();
    throw new Error(`SeaweedFS did not start:\n${log()}`);
  } finally {
    owner.destroy();
  }
  return { options: { ...connection, ...USER, bucket: BUCKET }, stop };
}

async function startProcess(program: string): Promise<Server> {
  const folder = await mkdtemp(join(tmpdir(), "onetake-s3-"));
  await writeFile(join(folder, "identities.json"), IDENTITIES);
  const flags = PARTS.flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  const found = new Set<number>();
  while (found.size < flags.length) found.add(await freePort());
  const ports = [...found];
  const args = [
    ...["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.config=identities.json", ...SETTINGS],
    ...["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock", "-master.peers=none"],
    ...flags.map((flag, at) => `${flag}=${ports[at]}`),
  ];
  const server = spawn(program, args, { cwd: folder, env: { HOME: folder }, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  let log = "";
  server.stderr.on("data", (chunk) => (log += chunk));
  return {
    endpoint: `http://127.0.0.1:${ports[0]}`,
    log: () => log,
    async stop() {
      process.off("exit", kill);
      kill();
      await closed;
      // No flag moves these sockets.
      const sockets = PARTS.map((part, at) => `/tmp/seaweedfs-${part}-grpc-${ports[2 * at + 1]}.sock`);
      await Promise.all([folder, ...sockets].map((path) => rm(path, { recursive: true, force: true })));
    },
  };
}

async function startContainer(): Promise<Server> {
  const { GenericContainer } = await import("testcontainers");
  class LoopbackContainer extends GenericContainer {
    protected override async beforeContainerCreated() {
      this.hostConfig.PortBindings = { "8333/tcp": [{ HostIp: "127.0.0.1", HostPort: "0" }] };
    }
  }
  let log = "";
  const container = await new LoopbackContainer("chrislusf/seaweedfs:4.18")
    .withCopyContentToContainer([{ content: IDENTITIES, target: "/etc/identities.json" }])
    .withCommand(["server", "-ip=127.0.0.1", "-s3.ip.bind=0.0.0.0", "-s3.config=/etc/identities.json", ...SETTINGS])
    .withExposedPorts(8333)
    .withLogConsumer((lines) => lines.on("data", (line) => (log += line)))
    .start();
  return {
    endpoint: `http://127.0.0.1:${container.getMappedPort(8333)}`,
    log: () => log,
    stop: async () => void (await container.stop()),
  };
}
