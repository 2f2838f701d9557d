/** What must hold after any history. Each check throws, and names the job. */
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readdir } from "node:fs/promises";
import { DAY_MS, toMicros } from "@onetake/contracts";
import { execa } from "execa";
import { Http } from "../support/http.ts";
import { type Bill, billsHeardIn, RETENTION } from "./providers.ts";
import { type Seen, sum, type World } from "./world.ts";

function textsOf(world: World, { input }: Seen): string[] {
  if (input.chapters)
    return (input.chapters as { job: string }[]).flatMap(({ job }) => textsOf(world, world.jobs.get(job)!));
  const lines = String(input.script ?? input.text).split("\n");
  return input.script && !input.prose ? lines.map((turn) => turn.slice("A: ".length)) : lines;
}

const wavs = new Map<string, Buffer>();

/** A history looks at each file many times, and starting ffmpeg is slow. */
async function decoded(sha256: string, mp3: Buffer) {
  const known = wavs.get(sha256);
  if (known) return known;
  const { stdout, stderr } = await execa("ffmpeg", "-v error -f mp3 -i - -f wav -".split(" "), {
    input: mp3,
    encoding: "buffer",
  });
  assert.equal(Buffer.from(stderr).toString(), "", "An MP3 does not decode");
  if (wavs.size > 50) wavs.clear();
  wavs.set(sha256, Buffer.from(stdout));
  return Buffer.from(stdout);
}

/** A search of a history shares a tenant's equal lost results out among its calls, so this one may be another job's own. */
function mayBelongToUnreviewed(world: World, bill: Bill) {
  const buyer = world.jobs.get(bill.jobId)!;
  return world.providers.bills.some(({ text, provider, jobId }) => {
    const { tenant, user, wasUncertain } = world.jobs.get(jobId)!;
    const isEqual = text === bill.text && provider === bill.provider && tenant === buyer.tenant;
    return isEqual && buyer.wasUncertain && wasUncertain && user !== "reviewed";
  });
}

/** A caller has heard these bills' readings as this job's. */
function checkHeard(world: World, job: Seen, numbers: number[]) {
  for (const number of numbers) {
    const bill = world.providers.bills[number];
    assert(bill && textsOf(world, job).includes(bill.text), `${job.id} plays bill ${number}, which has other words`);
    const buyer = world.jobs.get(bill.jobId)!;
    assert.equal(buyer.tenant, job.tenant, `${job.id} plays what ${buyer.id} bought`);
    assert(
      buyer.user !== "reviewed" || world.passed.has(number) || mayBelongToUnreviewed(world, bill),
      `${job.id} plays the unreviewed audio of ${buyer.id}`,
    );
  }
}

async function checkReceipt(world: World, job: Seen) {
  const path = `/v1/jobs/${job.id}`;
  const other = await world.ask(job.user === "stranger" ? "plain" : "stranger", "GET", path);
  assert.equal(other.status, 404, `Another tenant can read ${job.id}`);
  const { status, body: receipt } = await world.ask(job.user, "GET", path);
  if (job.isErased) {
    assert(
      status === 404 || (receipt.input === null && receipt.outputs.length === 0),
      `${job.id} was erased, and is back`,
    );
    for (const url of job.paths) assert.equal((await world.fetch(url)).status, 404, `${url} of ${job.id} was erased`);
  }
  for (const { url, sha256, mediaType, width } of receipt.outputs ?? []) {
    job.paths.add(new URL(url).pathname);
    const { bytes } = await world.fetch(url);
    // It may have expired this moment.
    if (hash("sha256", bytes) !== sha256)
      return assert.deepEqual(
        (await world.ask(job.user, "GET", path)).body.outputs ?? [],
        [],
        `${url} of ${job.id} is dead`,
      );
    if (job.kind === "publish" || (job.kind === "cards" && !job.input.background)) continue;
    if (width)
      assert.equal(world.pictures.get(sha256) ?? job.tenant, job.tenant, `${job.id} has another tenant's picture`);
    if (width) world.pictures.set(sha256, job.tenant);
    const isSpliced = job.kind === "dialogue" && mediaType === "audio/mpeg";
    if (mediaType !== "audio/wav" && !isSpliced) continue;
    const heard = billsHeardIn(isSpliced ? await decoded(sha256, bytes) : bytes);
    checkHeard(world, job, heard);
    const bills = heard.map((number) => world.providers.bills[number]);
    const pauses = bills.filter(({ fault }) => fault === "long_pause");
    // A book leaves that to its chapters.
    assert(
      pauses.length === 0 || receipt.suspect.length > 0 || job.kind === "book",
      `${job.id} has a long silence, and does not say so`,
    );
    // A long pause makes two sounds of a line, and the stump of a short line is too short to have a pitch.
    const hasStump = world.providers.bills.some(({ fault, text }) => fault === "cut_short" && text.length < 40);
    const said = bills.filter((bill) => bill.fault !== "long_pause" || (pauses.shift() && pauses.length % 2 === 0));
    if (!hasStump)
      assert.deepEqual(
        said.map(({ text }) => text),
        textsOf(world, job),
        `${job.id} does not say its words`,
      );
  }
}

async function checkPosts(world: World) {
  const feed = (await world.fetch("/feeds/show.xml")).bytes.toString();
  const enclosures = [...feed.matchAll(/<enclosure [^>]*>/g)].map(([tag]) => tag);
  for (const tag of enclosures) {
    const { status, bytes } = await world.fetch(/url="(.*?)"/.exec(tag)![1]);
    assert.deepEqual(
      [status, bytes.length],
      [200, Number(/length="(\d+)"/.exec(tag)![1])],
      `The feed has a dead ${tag}`,
    );
  }
  const { drafts } = (await world.ask("plain", "GET", "/v1/drafts?status=published&limit=50")).body;
  assert.equal(enclosures.length, drafts.length, "The feed's episodes are not the published drafts");
  for (const { id, post, audioUrl } of drafts) {
    assert.equal((await world.fetch(audioUrl)).status, 200, `The post ${id} has lost its audio`);
    const { body } = await world.ask("plain", "POST", `/v1/drafts/${id}/publish`);
    if (body.status !== "Pending")
      assert.equal(body.outputs?.[0]?.post.url, post.url, `Publishing ${id} again does not give its post`);
  }
}

/** Every link serves what it names, and nothing can be read or heard that should not be. */
export async function checkWhatIsShown(world: World) {
  await world.noteDoubts();
  for (const job of world.jobs.values()) if (!job.isLost) await checkReceipt(world, job);
  for (const { jobId, chunks } of world.listeners)
    checkHeard(world, world.jobs.get(jobId)!, billsHeardIn(Buffer.concat(chunks)));
  await checkPosts(world);
  for (const key of world.revokedKeys)
    assert.equal((await new Http(world.service.url, key).get("/v1/models")).status, 401, "A revoked key works");
}

/** Call it once no job is open. Usage equals the receipts, and each job's bills equal what it was charged or had written off. */
export async function checkMoney(world: World) {
  const jobs = await world.list();
  for (const job of jobs) {
    const billed = sum(world.providers.bills.filter(({ jobId }) => jobId === job.id).map(({ micros }) => micros));
    const owned = toMicros(job.cost.charged) + toMicros(job.writtenOff);
    const { wasUncertain, isRewound } = world.jobs.get(job.id)!;
    if (owned > billed ? wasUncertain && world.hasUnbilledDoubts : isRewound) continue;
    assert.equal(owned, billed, `${job.id} owns to ${owned}, and was billed ${billed}`);
  }

  const listed = new Set(jobs.map(({ id }) => id));
  const buried = [...world.jobs.values()].filter(({ id, isLost }) => !listed.has(id) && !isLost);
  const tombstones = await Promise.all(
    buried.map(
      async ({ user, requestId }) =>
        (await world.ask(user, "GET", `/v1/jobs?requestId=${encodeURIComponent(requestId)}`)).body.jobs[0],
    ),
  );
  const from = new Date(Date.now() - DAY_MS).toISOString().slice(0, 10);
  const { total } = (await world.ask("admin", "GET", `/v1/usage?from=${from}`)).body;
  const charged = sum([...jobs, ...tombstones].map(({ cost }) => toMicros(cost.charged)));
  assert.deepEqual([toMicros(total.charged), total.reserved], [charged, 0], "Usage differs from the receipts");
  for (const by of ["customer,voice", "provider,day"]) {
    const grouped = (await world.ask("admin", "GET", `/v1/usage?from=${from}&by=${by}`)).body;
    assert.deepEqual(grouped.total, total, `Usage by ${by} has another total`);
    const isSound = (row) => Object.keys(total).every((figure) => row[figure] >= 0) && row.reserved === 0;
    assert(grouped.rows.every(isSound), `Usage by ${by} has a wrong row: ${JSON.stringify(grouped.rows)}`);
  }
  // A tombstone keeps only the charge.
  if (buried.length > 0) return;
  for (const row of (await world.ask("admin", "GET", `/v1/usage?from=${from}&by=customer`)).body.rows) {
    const own = jobs.filter(({ tenant, customer }) => tenant === row.tenant && customer === row.customer);
    assert.equal(
      toMicros(row.charged),
      sum(own.map(({ cost }) => toMicros(cost.charged))),
      `The bill of ${row.customer} is wrong`,
    );
  }
  assert.equal(toMicros(total.saved), sum(jobs.map(({ cost }) => toMicros(cost.saved))), "The savings differ");
  assert.equal(
    toMicros(total.writtenOff),
    sum(jobs.map(({ writtenOff }) => toMicros(writtenOff))),
    "The write-offs differ",
  );
}

const reusesAll = ({ input: { reuse, project, retake } }: Seen) =>
  (reuse ?? project !== undefined) && (retake === "suspect" || !(retake as number[])?.length);

/** Nothing was billed twice unless someone asked for that: not one call of a job, and not a line that a job was to reuse. */
export function checkNothingIsPaidTwice(world: World) {
  const { bills } = world.providers;
  const jobOf = ({ jobId }: Bill) => world.jobs.get(jobId)!;
  for (const [number, bill] of bills.entries()) {
    const job = jobOf(bill);
    const earlier = bills.slice(0, number);
    const takes = earlier.filter(({ jobId, call }) => jobId === bill.jobId && call === bill.call);
    assert(takes.length <= job.askedAgain, `Call ${bill.call} of ${job.id} was billed ${takes.length + 1} times`);
    if (!reusesAll(job) || job.kind === "image" || job.kind === "cards") continue;

    const twin = earlier.find((other) => {
      const buyer = jobOf(other);
      const isEqual =
        other.text === bill.text && other.provider === bill.provider && buyer.voiceVersion === job.voiceVersion;
      const isGood = !other.fault && !buyer.wasUncertain && !buyer.mayBeReviewed && !buyer.isRewound;
      const isKept = (buyer.goneAfterBills ?? Infinity) > number && bill.at - other.at < RETENTION.piecesDays * DAY_MS;
      const wasFirst = reusesAll(buyer) || other.at < job.createdAt;
      return isEqual && buyer.tenant === job.tenant && isGood && isKept && wasFirst;
    });
    assert(!twin, `${job.id} bought "${bill.text}", which ${twin?.jobId} had`);
  }
}

/** Call it once everything has been erased. */
export async function checkNothingIsLeft(world: World) {
  const stored = await readdir(world.service.folder, { recursive: true, withFileTypes: true });
  const files = stored.filter((entry) => entry.isFile() && !entry.name.endsWith(".marker"));
  if (![...world.jobs.values()].some(({ isLost }) => isLost))
    assert.deepEqual(
      files.map(({ name }) => name),
      [],
      "Erased jobs have left files",
    );
  const { redis } = world.service;
  const entries = await Promise.all((await redis.keys("onetake:memory:*")).map((key) => redis.zrange(key, 0, -1)));
  const remembered = [...world.jobs.keys()].filter((id) => entries.join().includes(id.slice("job_".length)));
  assert.deepEqual(entries, [], `Erased jobs are remembered: ${remembered.join()} ${entries.join()}`);
}
