import { request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { startRedisProcess } from "@onetake/testing/redis";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY, download, Http, newCaller, times } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";
import { startService } from "../support/service.ts";
import { startWordPress, WORDPRESS_DIR } from "../support/wordpress.ts";

if (!WORDPRESS_DIR) console.warn("The WordPress tests are skipped. On Debian, `npm run test:wordpress` runs them.");

describe.skipIf(!WORDPRESS_DIR)("a real WordPress", { timeout: 40_000 }, () => {
  let wordpress, simulator, proxy, service, setUp;
  /** Is shown each request once WordPress has acted on it, and gives whether its reply is to be lost. */
  let losesReply = async (_step: string) => false;

  beforeAll(async () => {
    [wordpress, simulator] = await Promise.all([startWordPress(), startSimulator()]);
    proxy = await serveOnLoopback((request, response) => {
      const { method, url, headers } = request;
      const upstream = forward(wordpress.url + url, { method, headers }, async (reply) => {
        const body = await buffer(reply);
        if (await losesReply(`${method} ${new URL(url, wordpress.url).searchParams.get("rest_route")}`))
          response.destroy();
        else response.writeHead(reply.statusCode).end(body);
      });
      request.pipe(upstream);
    });
    const blog = {
      type: "wordpress",
      tenant: "studio",
      baseUrl: proxy.url,
      user: "writer",
      passwordEnv: "WP_PASSWORD",
    };
    const channels = { blog, quick: { ...blog, timeoutSeconds: 6 }, locked: { ...blog, passwordEnv: "WP_WRONG" } };
    setUp = catalogueOf({ maker: simulator.account("openai") }, { channels });
    Object.assign(setUp.variables, { WP_PASSWORD: wordpress.password, WP_WRONG: "wrong" });
    service = await startService({ ...setUp, skipBackoffs: true });
  }, 120_000);
  afterAll(() => Promise.all([proxy?.stop(), wordpress?.stop(), simulator?.stop(), service?.stop()]));

  async function approvedDraft(title: string, { url = service.url, platform = "blog" } = {}) {
    const caller = await newCaller(url, { tenant: "studio" });
    const sound = await caller.run("speech", { requestId: `sound ${title}`, voiceId: "maker", text: title });
    const picture = await caller.run("image", { requestId: `picture ${title}`, prompt: title });
    const content = "Some **notes**. [gallery] <script>alert(1)</script>";
    const { body: draft } = await caller.post("/v1/drafts", {
      platform,
      title,
      content,
      audio: sound.id,
      images: [picture.id],
    });
    const admin = new Http(url, ADMIN_KEY);
    await admin.post(`/v1/admin/drafts/${draft.id}/approve`);
    return { caller, admin, draft, publish: async () => (await caller.post(`/v1/drafts/${draft.id}/publish`)).body };
  }

  const postsOf = ({ id }) =>
    wordpress.ask(`/posts&context=edit&status=draft,pending,future,private,publish,trash&search=${id}`);

  async function expectOnePost(draft, job) {
    const posts = await postsOf(draft);
    expect(posts).toMatchObject([
      { status: "publish", link: job.outputs[0]?.post.url, featured_media: expect.any(Number) },
    ]);
    const html = posts[0].content.rendered;
    const [picture, sound] = [/<img [^>]*?src="([^"]+)/.exec(html)[1], /<audio [^>]*?src="([^"]+)/.exec(html)[1]];
    expect([await download(picture), await download(sound)]).toEqual([
      await download(draft.imageUrls[0]),
      await download(draft.audioUrl),
    ]);
    // A second upload of a file would have a number after its name.
    expect(await wordpress.ask(`/media&search=${/onetake-\w+/.exec(sound)[0]}`)).toHaveLength(1);
    return posts[0];
  }

  it("makes one post of ten publishes at once, keeps its text as text, and withdraws it", async () => {
    const { caller, admin, draft, publish } = await approvedDraft("十次 <b>&amp; [audio]");
    const ids = new Set((await times(10, publish)).map(({ id }) => id));
    expect(ids.size).toBe(1);
    const { title, content } = await expectOnePost(draft, await caller.final([...ids][0]));
    expect(title.rendered).toMatch(/^十次 &lt;b&gt;&amp;amp; &#0?91;audio\]$/);
    expect(content.rendered).toMatch(/<strong>notes<\/strong>\. &#0?91;gallery\] &lt;script&gt;/);

    await admin.post(`/v1/admin/drafts/${draft.id}/withdraw`);
    expect(await postsOf(draft)).toMatchObject([{ status: "draft" }]);
    await admin.post(`/v1/admin/drafts/${draft.id}/approve`);
    await expectOnePost(draft, await caller.final((await publish()).id));
  });

  it.for([1, 2, 3, 4, 5, 6, 7, 8])("makes one post when reply %i is lost", async (lost) => {
    const { caller, draft, publish } = await approvedDraft(`Lost ${lost}`);
    let seen = 0;
    losesReply = async () => ++seen === lost;
    await expectOnePost(draft, await caller.final((await publish()).id));
    expect(seen).toBeGreaterThan(8);
  });

  it.for(["POST /wp/v2/posts", "POST /wp/v2/posts/"])(
    "makes one post when the worker is killed at %s",
    async (step) => {
      const redis = await startRedisProcess();
      const deployment = new Deployment({ REDIS_URL: redis.url, ...setUp.variables }, setUp.catalogue);
      onTestFinished(async () => void (await Promise.all([deployment.stop(), redis.stop()])));
      const [api, worker] = await Promise.all([deployment.api(), deployment.worker()]);
      const { caller, draft, publish } = await approvedDraft(`Killed at ${step}`, { url: api.url, platform: "quick" });
      let isKilled = false;
      losesReply = async (seen) => {
        if (isKilled || seen.replace(/\d+$/, "") !== step) return false;
        await worker.stop("SIGKILL");
        return (isKilled = true);
      };
      const { id } = await publish();
      await expect.poll(() => isKilled).toBe(true);
      await deployment.worker();
      await expectOnePost(draft, await caller.final(id));
    },
  );

  it("takes no edit while a post may be public, and does not bring one back from the trash", async () => {
    const { caller, draft, publish } = await approvedDraft("In doubt");
    let edit;
    losesReply = async (step) => {
      if (!/^POST .*posts\/\d+/.test(step)) return false;
      edit = await caller.post("/v1/drafts", {
        platform: "blog",
        title: "Again",
        content: "Again",
        replaces: draft.id,
      });
      await wordpress.ask(`/posts/${(await postsOf(draft))[0].id}`, "DELETE");
      return true;
    };
    const job = await caller.final((await publish()).id);
    losesReply = async () => false;
    expect([edit.status, job.status, job.error.message]).toEqual([409, "Uncertain", expect.stringContaining("trash")]);
    expect(await postsOf(draft)).toMatchObject([{ status: "trash" }]);
  });

  it("names a wrong password", async () => {
    const { caller, publish } = await approvedDraft("Locked", { platform: "locked" });
    expect((await caller.final((await publish()).id)).error).toMatchObject({ code: "provider_auth" });
  });
});
