// A product that speaks for many customers, with one key, one webhook and one secret. docs/backend.md walks through it.
// Run it with ONETAKE_URL, ONETAKE_KEY and ONETAKE_ADMIN_KEY set, as `node examples/backend.js`.
import { hash } from "node:crypto";
import { once } from "node:events";
import express from "express";
import { Onetake, OnetakeError, verifyWebhook } from "onetake/client";

const {
  ONETAKE_URL: url = "http://127.0.0.1:8787",
  TENANT = "default",
  VOICE = "narrator",
  PORT = "9000",
} = process.env;
const onetake = new Onetake({ url, key: process.env.ONETAKE_KEY });
const admin = new Onetake({ url, key: process.env.ONETAKE_ADMIN_KEY });
const secret = await onetake.webhookSecret();

/** These stand for your database. */
const clips = new Map();
const notices = new Map();

/** An event may come twice, or out of order. */
function remember(receipt) {
  if (receipt.revision > (clips.get(receipt.requestId)?.revision ?? 0)) clips.set(receipt.requestId, receipt);
}

/** A requestId is kept for good, even after its customer is erased, so it must not hold their name. */
const requestIdOf = (customer, clip) => hash("sha256", JSON.stringify([customer, clip]));

const app = express();

// A clip always has the same requestId, so a customer who presses twice gets one job and pays once.
app.put("/customers/:customer/clips/:clip", express.json(), async ({ params, body, headers }, response) => {
  const { customer, clip } = params;
  const request = {
    kind: "speech",
    requestId: requestIdOf(customer, clip),
    customer,
    text: body?.text,
    voiceId: VOICE,
    reuse: true,
  };
  const receipt = await onetake.submit(request, { traceparent: headers.traceparent });
  remember(receipt);
  response.status(202).json({ status: receipt.status });
});

app.get("/customers/:customer/clips/:clip", ({ params: { customer, clip } }, response) => {
  const receipt = clips.get(requestIdOf(customer, clip));
  if (receipt) response.json({ status: receipt.status, url: receipt.outputs[0]?.url });
  else response.sendStatus(404);
});

app.get("/customers/:customer/bill", async ({ params: { customer } }, response) => {
  const { total, budgets } = await onetake.usage({ customer });
  response.json({ ...total, left: budgets.find((each) => each.customer)?.left, notices: notices.get(customer) });
});

app.post("/hooks/onetake", express.raw({ type: "application/json" }), ({ body, headers }, response) => {
  const { type, data } = verifyWebhook(secret, body, headers);
  console.log(`A verified webhook came: ${type}`);
  if (type.startsWith("job.")) remember(data);
  else notices.set(data.customer, [...new Set(notices.get(data.customer)).add(type)].sort());
  response.sendStatus(204);
});

app.use((error, _request, response, next) => {
  if (!(error instanceof OnetakeError)) return next(error);
  const { status = error.transient ? 503 : 400, code, budget } = error.problem ?? {};
  response.status(status).json({ code, budget });
});

const server = app.listen(Number(PORT), "127.0.0.1");
await once(server, "listening");
const address = `http://127.0.0.1:${server.address().port}`;
await admin.setTenant(TENANT, {
  webhookUrl: `${address}/hooks/onetake`,
  customerBudget: { period: "month", maxJobs: 5 },
});
console.log(`The backend is at ${address}`);
