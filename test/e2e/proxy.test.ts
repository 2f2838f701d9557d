import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import type { Socket } from "node:net";
import { join } from "node:path";
import { AddressGuard, exchange, useProxy } from "@onetake/net";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { execa } from "execa";
import { createProxy } from "proxy";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { newCaller } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";

/** A real proxy, which joins a tunnel to the port on loopback that `routes` gives its host, and refuses any other. */
async function startProxy(routes: Record<string, number>) {
  const asked: string[] = [];
  const server = createProxy();
  server.authenticate = (tunnel) => {
    asked.push(tunnel.url);
    const port = routes[tunnel.url];
    tunnel.url = `127.0.0.1:${port}`;
    return port !== undefined;
  };
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  function stop() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, asked, stop };
}

const simulator = await startSimulator();
afterAll(simulator.stop);

it("calls a provider once through a proxy, never proxies loopback, and pays nothing while the proxy is down", async () => {
  const [far, near] = [simulator.account("vbox"), simulator.account("openai")];
  const baseUrl = far.provider.baseUrl.replace(simulator.url, "https://studio.test");
  const { catalogue, variables } = catalogueOf({ far: [far, { baseUrl, maxRetries: 0 }], near });
  const deployment = new Deployment(variables, catalogue);
  onTestFinished(() => deployment.stop("SIGTERM"));
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(deployment.folder, name));
  await execa`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout ${key} -out ${cert} -subj /CN=studio.test -addext subjectAltName=DNS:studio.test`;
  const site = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (incoming, response) => {
    const { url, method, headers } = incoming;
    incoming.pipe(
      request(simulator.url + url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => site.close().closeAllConnections());
  // Its links then name the same site, so that the download goes through the proxy too.
  far.url = far.url.replace(simulator.url, "https://studio.test");
  const proxy = await startProxy({ "studio.test:443": site.address().port });
  const caller = await newCaller(
    (await deployment.up({ HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: cert })).url,
  );

  for (const voiceId of ["far", "near"])
    expect(await caller.run("speech", { voiceId, text: "Hello." })).toMatchObject({ status: "Succeeded" });
  // One tunnel is the call's and one the download's. A slow dial adds a spare.
  expect(proxy.asked.length).toBeGreaterThanOrEqual(2);
  expect([new Set(proxy.asked), far.bills.length]).toEqual([new Set(["studio.test:443"]), 1]);

  proxy.stop();
  expect(await caller.run("speech", { voiceId: "far", text: "Again." })).toMatchObject({
    status: "Failed",
    error: { code: "provider_unavailable", message: expect.stringContaining("the proxy could not be used") },
    cost: { charged: 0 },
  });
  expect(far.stats.requests).toBe(1);
});

it("keeps the address guard, and obeys NO_PROXY", async () => {
  const receiver = await serveOnLoopback((incoming, response) => response.end(incoming.headers.host));
  onTestFinished(receiver.stop);
  // The proxy joins this public address to the receiver, so nothing leaves the machine.
  const addresses = { "public.test": ["93.184.215.14"], "private.test": ["10.0.0.7"], "exempt.test": ["127.0.0.1"] };
  const proxy = await startProxy({ "93.184.215.14:80": receiver.port, "listed.test:80": receiver.port });
  useProxy({ httpProxy: proxy.url, httpsProxy: "", noProxy: ".exempt.test" });
  onTestFinished(() => useProxy({ httpProxy: "", httpsProxy: "", noProxy: "" }));
  const guard = new AddressGuard({
    allow: ["listed.test", "refused.test", "127.0.0.1"],
    resolve: async (host) => addresses[host] ?? [],
  });
  async function outcomeAt(host) {
    const result = await exchange({
      method: "POST",
      url: new URL(`http://${host}/`),
      deadline: Date.now() + 20_000,
      maxBytes: 100,
      guard,
    });
    return result.kind === "answered" ? String(result.body) : `${result.kind}: ${result.reason}`;
  }
  expect(await outcomeAt("public.test")).toBe("public.test");
  expect(await outcomeAt("listed.test")).toBe("listed.test");
  expect(await outcomeAt(`exempt.test:${receiver.port}`)).toContain("exempt.test");
  expect(await outcomeAt("private.test")).toMatch(/^never_sent: .*not a public address/);
  expect(await outcomeAt("unknown.test")).toMatch(/^never_sent: .*not found in DNS here/);
  expect(await outcomeAt("refused.test")).toMatch(/^never_sent: the proxy refused a tunnel with HTTP 407/);
  expect(proxy.asked).toEqual(["93.184.215.14:80", "listed.test:80", "refused.test:80"]);
});
