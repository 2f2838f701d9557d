/** Providers across an ocean: one caller's wait beside calling directly, and what idle connections cost in doubts. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "undici";
import { stringify } from "yaml";
import { catalogueOf } from "../support/catalogue.ts";
import type { Install } from "../support/programs.ts";
import { lineOf } from "./caller.ts";
import { type IdleRules, makeCertificate, placeFarAway } from "./far-away.ts";
import { type Measure, median, repeat, type Row, show, timeOf } from "./figures.ts";
import { onetake, onStage, type Stage } from "./stage.ts";

const WORK_MS = 200;
const PAUSE_MS = 10_000;

interface Route {
  /** With undici's usual keep-alive, which lapses after 4 s. */
  direct: () => Promise<void>;
  /** Gives the job's status. */
  ours: () => Promise<string>;
}

/** Each entry of `servers` is a provider at an address of its own. */
async function withDistant<T>(servers: (IdleRules | undefined)[], play: (routes: Route[], stage: Stage) => Promise<T>) {
  const places: Awaited<ReturnType<typeof placeFarAway>>[] = [];
  let ca: Buffer;
  const install: Install = async (site) => {
    const { account, limits, folder } = site;
    const [installed, certificate] = await Promise.all([onetake(site), makeCertificate(folder)]);
    ca = certificate.cert;
    for (const idle of servers) places.push(await placeFarAway(account.provider.baseUrl, certificate, idle));
    const entries = places.map(({ baseUrl }, at) => [`far${at}`, [account, { ...limits, baseUrl }]]);
    const { providers, voices } = catalogueOf(Object.fromEntries(entries)).catalogue;
    await writeFile(join(folder, "onetake.yaml"), stringify({ providers, voices }, { aliasDuplicateObjects: false }));
    return { ...installed, env: { ...installed.env, NODE_EXTRA_CA_CERTS: certificate.certFile } };
  };
  function routeTo({ account, caller }: Stage, { origin, pathname }: URL, voiceId: string): Route {
    const client = new Client(origin, { connect: { ca } });
    return {
      async direct() {
        const { model, voice } = account.voice;
        const { statusCode, body } = await client.request({
          method: "POST",
          path: `${pathname}/audio/speech`,
          headers: { authorization: `Bearer ${account.key}`, "content-type": "application/json" },
          body: JSON.stringify({ model, voice, input: lineOf(0), response_format: "wav" }),
        });
        await body.arrayBuffer();
        if (statusCode !== 200) throw new Error(`The provider answered ${statusCode}`);
      },
      async ours() {
        const { path, body } = caller.nextJob();
        return (await caller.submit({ prefer: "wait=30" }, { path, body: { ...body, voiceId } })).status;
      },
    };
  }
  return onStage({ install }, (stage) =>
    play(
      places.map(({ baseUrl }, at) => routeTo(stage, new URL(baseUrl), `far${at}`)),
      stage,
    ),
  ).finally(() => places.forEach((place) => place.stop()));
}

/** `time` gives the waits of the direct client and of Onetake's caller. */
async function compare(label: string, most: number, time: (route: Route) => Promise<number[][]>): Promise<Row[]> {
  const [direct, ours] = await withDistant([undefined], async ([route], { account }) => {
    async function succeed() {
      const status = await route.ours();
      if (status !== "Succeeded") throw new Error(`A job is ${status}`);
      return status;
    }
    await repeat(256, succeed, 32);
    account.latencyMs = WORK_MS;
    return (await time({ ...route, ours: succeed })).map(median);
  });
  return [
    {
      label,
      baseline: `${show(direct)} ms, directly`,
      onetake: `${show(ours)} ms (${show(ours / direct, 2)}x)`,
      target: `at most ${most}x`,
      isMet: ours / direct <= most,
    },
  ];
}

export const distant: Measure = (runs) =>
  compare("One call after another, 150 ms away over TLS, 200 ms of work", 1.08, async ({ direct, ours }) => [
    await repeat(5 * runs, () => timeOf(direct)),
    await repeat(5 * runs, () => timeOf(ours)),
  ]);

export const distantPaused: Measure = (runs) =>
  compare("The same with 10 s between calls", 0.65, async ({ direct, ours }) => {
    const rounds = await repeat(runs, async () => {
      await delay(PAUSE_MS);
      return [await timeOf(direct), await timeOf(ours)];
    });
    return [0, 1].map((side) => rounds.map((round) => round[side]));
  });

const CALLS = 5_000;
const PROVIDERS = 200;
const DIRECT_CALLS = 1_000;

/** From 0 to 12 s, and mostly short, so that pauses fall on both sides of each limit. */
const pause = () => delay(12_000 * Math.random() ** 3);

/** The direct client shows that these servers do catch a client that keeps its connections for longer. */
export const idleCloses: Measure = async () => {
  const servers = Array.from({ length: PROVIDERS }, (_, at) => ({
    usedMs: 2_000 + (3_000 * at) / (PROVIDERS - 1),
    unusedMs: 10_000,
    forgets: at % 2 === 1,
  }));
  async function countLost(count: number, calls: (() => Promise<boolean>)[]) {
    let [left, lost] = [count, 0];
    const callAtRandom = async (call: () => Promise<boolean>) => {
      while (left-- > 0) {
        await pause();
        if (!(await call())) lost += 1;
      }
    };
    await Promise.all(calls.map(callAtRandom));
    return lost;
  }
  const isAnswered = (call: Promise<void>) => call.then(() => true).catch(() => false);
  const [ours, direct] = await withDistant(servers, (routes) =>
    Promise.all([
      countLost(
        CALLS,
        routes.map((route) => async () => (await route.ours()) === "Succeeded"),
      ),
      countLost(
        DIRECT_CALLS,
        routes.filter((_, at) => at % 5 === 0).map((route) => () => isAnswered(route.direct())),
      ),
    ]),
  );
  return [
    {
      label: `Calls lost to idle connections that ${PROVIDERS} providers drop unannounced`,
      baseline: `${show(direct)} of ${show(DIRECT_CALLS)}, directly`,
      onetake: `${show(ours)} of ${show(CALLS)}`,
      target: "none",
      isMet: ours === 0,
    },
  ];
};
