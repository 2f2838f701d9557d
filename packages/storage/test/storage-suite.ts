import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { buffer, text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { StorageError } from "../src/storage.ts";

export const nameOf = (prefix, extension = "wav") => `${prefix.padEnd(40, "0")}.${extension}`;

/** What every Storage must do. `create` makes an empty one. */
export function storageSuite(create) {
  const name = nameOf("abc");

  it("gives back what was put", async () => {
    const storage = await create();
    const bytes = randomBytes(300_000);
    await storage.put(name, bytes);
    expect(bytes.equals(await storage.read(name))).toBe(true);
    expect(bytes.equals(await buffer(await storage.stream(name)))).toBe(true);
    expect(await storage.size(name)).toBe(300_000);
  });

  it("tells an empty file from an absent one", async () => {
    const storage = await create();
    await storage.put(name, Buffer.alloc(0));
    expect([await storage.size(name), await storage.read(name)]).toEqual([0, Buffer.alloc(0)]);
  });

  it("streams a range with both ends included", async () => {
    const storage = await create();
    await storage.put(name, Buffer.from("0123456789"));
    expect(await text(await storage.stream(name, { start: 2, end: 4 }))).toBe("234");
    expect(await text(await storage.stream(name, { start: 0, end: 0 }))).toBe("0");
    await expect(storage.stream(name, { start: 4, end: 2 })).rejects.toThrow(StorageError);
  });

  it("treats a removed file as absent", async () => {
    const storage = await create();
    await storage.put(name, Buffer.from("x"));
    await storage.remove(name);
    await storage.remove(name);
    expect(await storage.read(name)).toBeUndefined();
    expect(await storage.size(name)).toBeUndefined();
    await expect(storage.stream(name)).rejects.toMatchObject({ name: "StorageError", code: "ENOENT" });
  });

  it("takes a local file, and makes a copy that outlives it", async () => {
    const storage = await create();
    await storage.putFile(name, import.meta.filename);
    await storage.copy(name, nameOf("def"));
    await storage.remove(name);
    expect(await storage.read(nameOf("def"))).toEqual(await readFile(import.meta.filename));
    await expect(storage.copy(name, nameOf("fed"))).rejects.toMatchObject({ name: "StorageError", code: "ENOENT" });
  });

  it("lists by prefix", async () => {
    const storage = await create();
    expect(await storage.list("ab")).toEqual([]);
    const names = [nameOf("ab1", "mp3"), nameOf("ab1"), nameOf("ab2"), nameOf("ac")];
    await Promise.all(names.map((each) => storage.put(each, Buffer.from("x"))));
    expect(await storage.list("ab")).toEqual(names.slice(0, 3));
    expect(await storage.list(nameOf("ab1", ""))).toEqual(names.slice(0, 2));
    for (const prefix of ["", "a", ".."]) await expect(storage.list(prefix)).rejects.toThrow(StorageError);
  });

  it("shows only whole files during concurrent puts of one name", async () => {
    const storage = await create();
    const versions = [1, 2, 3, 4].map((fill) => Buffer.alloc(2_000_000, fill));
    let writing = true;
    const puts = Promise.all(versions.map((bytes) => storage.put(name, bytes))).finally(() => (writing = false));
    while (writing) {
      const seen = await storage.read(name);
      expect(seen === undefined || versions.some((bytes) => bytes.equals(seen))).toBe(true);
    }
    await puts;
    expect(await storage.list("ab")).toEqual([name]);
  });

  it.for(["", "abc.wav", `../${name}`, `${name}/..`, `${name}\n`, name.toUpperCase()])("refuses %j", async (bad) => {
    const storage = await create();
    const refusal = { name: "StorageError", code: "INVALID_NAME" };
    await expect(storage.put(bad, Buffer.from("x"))).rejects.toMatchObject(refusal);
    for (const method of ["read", "size", "stream", "remove"]) {
      await expect(storage[method](bad)).rejects.toMatchObject(refusal);
    }
  });
}
