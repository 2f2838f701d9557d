import { describe, expect, it } from "vitest";
import { AddressGuard } from "../src/address-guard.ts";
import { isAllowEntry } from "../src/allow-list.ts";

const DNS = {
  "public.test": ["93.184.216.34", "2606:2800:220:1::1"],
  "mixed.test": ["93.184.216.34", "10.0.0.5"],
  "inner.test": ["10.0.0.5"],
  localhost: ["127.0.0.1", "::1"],
};
const resolve = async (host) => DNS[host] ?? Promise.reject(new Error("ENOTFOUND"));
const guardWith = (options = {}) => new AddressGuard({ allow: [], resolve, ...options });
const refusal = (url, options) => guardWith(options).refusal(new URL(url));

describe("by default", () => {
  it.for([
    ...["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"],
    ...["198.18.0.1", "192.0.2.1", "224.0.0.1", "240.0.0.1", "255.255.255.255", "2130706433", "0x7f.1", "0177.0.0.1"],
    ...["[::]", "[::1]", "[fe80::1]", "[fd00::1]", "[fec0::1]", "[ff02::1]", "[2001:db8::1]", "[2001::1]"],
    ...["[::ffff:10.0.0.1]", "[::10.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:a00:1::]", "localhost", "mixed.test"],
  ])("refuses %s", async (host) => {
    expect(await refusal(`http://${host}/`)).toMatch(/not a public address/);
  });

  it.for(["93.184.216.34", "[2606:2800:220:1::1]", "public.test", "unknown.test"])("passes %s", async (host) => {
    expect(await refusal(`https://${host}/`)).toBeUndefined();
  });

  it("passes a name whose lookup hangs", async () => {
    expect(await refusal("https://slow.test/", { resolve: () => new Promise(() => {}) })).toBeUndefined();
  });

  it("names the address and not the path", async () => {
    expect(await refusal("https://mixed.test/secret")).toBe(
      "mixed.test resolves to 10.0.0.5, which is not a public address.",
    );
  });

  it("refuses other schemes, and a password that would not be sent", async () => {
    expect(await refusal("ftp://public.test/")).toMatch(/Only http and https/);
    expect(await refusal("https://me:pw@public.test/")).toMatch(/password/);
  });
});

describe("exceptions", () => {
  it.for(["inner.test", "INNER.test.", "10.0.0.5", "10.0.0.0/24"])("%s opens that host alone", async (entry) => {
    expect(await refusal("http://inner.test/", { allow: [entry, "fd00::/8"] })).toBeUndefined();
    expect(await refusal("http://10.0.1.5/", { allow: [entry, "fd00::/8"] })).toBeDefined();
  });

  it("opens loopback, except for the service's own port", async () => {
    const options = { allowLoopbackExceptPort: 80 };
    expect(await refusal("http://localhost:9000/", options)).toBeUndefined();
    expect(await refusal("http://localhost/", options)).toMatch(/own address on port 80/);
    expect(await refusal("http://[::1]/", options)).toMatch(/own address/);
    expect(await refusal("http://10.0.0.5:9000/", options)).toMatch(/not a public address/);
  });

  it("opens a provider's host on its port alone, in a new guard", async () => {
    const guard = guardWith();
    const widened = guard.allowing(new URL("http://inner.test:8880/v1"));
    expect(await widened.refusal(new URL("http://inner.test:8880/a.wav"))).toBeUndefined();
    expect(await widened.refusal(new URL("http://inner.test:8881/a.wav"))).toBeDefined();
    expect(await guard.refusal(new URL("http://inner.test:8880/a.wav"))).toBeDefined();
    expect(guard.allowing(new URL("http://inner.test:8880"))).toBe(widened);
  });

  it.for(["n8n", "my_app.internal", "::1", "10.0.0.0/8", "fd00::/8"])("%s is an entry", (entry) => {
    expect(isAllowEntry(entry)).toBe(true);
  });

  it.for(["", "*", "10.1", "300.0.0.1", "10.0.0.0/33", "a.test/8", "a.test:80", "http://a.test"])(
    "%j is not an entry",
    (entry) => {
      expect(isAllowEntry(entry)).toBe(false);
      expect(() => guardWith({ allow: [entry] })).toThrow(/not a host name/);
    },
  );
});
