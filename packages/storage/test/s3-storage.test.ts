import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { canStartS3, startS3 } from "@onetake/testing/s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { S3Storage } from "../src/s3-storage.ts";
import { nameOf, storageSuite } from "./storage-suite.ts";

const name = nameOf("abc");

describe.runIf(await canStartS3())("on a real S3 server", { timeout: 90_000 }, () => {
  let server;
  beforeAll(async () => void (server = await startS3()), 300_000);
  afterAll(() => server?.stop());
  const create = (changes = {}) => new S3Storage({ ...server.options, prefix: `${randomUUID()}/`, ...changes });

  storageSuite(create);

  it("keeps to its prefix, even where another starts like a name", async () => {
    const [outer, inner] = [create({ prefix: "" }), create({ prefix: "ab/" })];
    await inner.put(name, Buffer.from("x"));
    expect([await outer.list("ab"), await outer.read(name)]).toEqual([[], undefined]);
    expect(await inner.list("ab")).toEqual([name]);
  });

  it.for([
    [{ bucket: "missing" }, /NoSuchBucket|AccessDenied/],
    [{ accessKeyId: "stranger" }, /InvalidAccessKeyId/],
    [{ secretAccessKey: "wrong-secret" }, /SignatureDoesNotMatch/],
  ])("never takes %j for an absent file", async ([changes, code]) => {
    const storage = create(changes);
    const calls = [
      () => storage.read(name),
      () => storage.size(name),
      () => storage.stream(name),
      () => storage.list("ab"),
      () => storage.remove(name),
      () => storage.copy(name, nameOf("def")),
      () => storage.put(name, Buffer.from("x")),
      () => storage.putFile(name, import.meta.filename),
    ];
    for (const call of calls) {
      const error = await call().catch((thrown) => thrown);
      expect(error, String(call)).toMatchObject({ name: "StorageError", code: expect.stringMatching(code) });
      expect(inspect(error)).not.toMatch(/0{30}|-secret/);
    }
  });
});
