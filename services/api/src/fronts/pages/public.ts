/** What needs no key: each podcast's feed, art and pages, and the previews, whose addresses are their secret. */
import { hash } from "node:crypto";
import type { Podcast } from "@onetake/catalogue";
import { Problem } from "@onetake/contracts";
import { drawCover, finishPicture } from "@onetake/media";
import { draftPage, type DraftRecord, episodeUrl, podcastFeed, showPage } from "@onetake/publishing";
import { type Request, type Response, Router } from "express";
import type { ApiContext } from "../../context/index.ts";
import { basePathOf, baseUrlOf } from "../../http/addresses.ts";
import { OPEN_TO_ALL_SITES } from "../../http/files.ts";
import { ART_EDGE } from "../../operations/drafts/draft-files.ts";

/** Apple shows no more than this many. */
const MOST_EPISODES = 2_000;

const missing = (): Problem => new Problem("not_found", "There is no such page.");

const arts = new WeakMap<Podcast, Promise<Buffer>>();

async function drawArt({ picture, title }: Podcast): Promise<Buffer> {
  const size = { width: ART_EDGE.most, height: ART_EDGE.most };
  const finishing = { ...size, format: "jpeg", isWhole: true, title: picture ? undefined : title } as const;
  return finishPicture(picture ?? (await drawCover({ prompt: title, variant: 0, ...size })), finishing);
}

function bannerOf({ channel, replacedBy, post }: DraftRecord, isChinese: boolean): string {
  if (replacedBy) return isChinese ? "这份草稿已被新的版本取代。" : "A newer draft has replaced this one.";
  if (post) return isChinese ? `已发布到 ${channel}。` : `This is published on ${channel}.`;
  return isChinese
    ? `这是 ${channel} 的草稿预览，尚未发布。`
    : `This is a preview for ${channel}, and is not published.`;
}

export function publicPages(context: ApiContext): Router {
  const { catalogue, drafts } = context;
  const feeds = new WeakMap<Podcast, { tag: string; xml: Promise<string> }>();

  function showOf({ params }: Request): Podcast {
    const channel = catalogue.channels.get(String(params.channel));
    if (channel?.type !== "podcast") throw missing();
    return channel;
  }

  /** Anyone may ask for a feed, so it is written again only when a post has changed. */
  async function sendFeed(request: Request, response: Response): Promise<void> {
    const [show, baseUrl] = [showOf(request), baseUrlOf(context, request)];
    const tag = hash(
      "sha256",
      JSON.stringify([catalogue.digest, show.artId, baseUrl, await drafts.versionOfPosts(show)]),
      "base64url",
    );
    let feed = feeds.get(show);
    if (feed?.tag !== tag) {
      feed = { tag, xml: drafts.postsOf(show, MOST_EPISODES).then((episodes) => podcastFeed(show, episodes, baseUrl)) };
      feeds.set(show, feed);
      feed.xml.catch(() => feeds.delete(show));
    }
    const xml = await feed.xml;
    response
      .set({ ...OPEN_TO_ALL_SITES, ETag: `"${tag}"`, "Cache-Control": "no-cache" })
      .type("application/rss+xml")
      .send(xml);
  }

  return Router()
    .get("/feeds/:channel.xml", sendFeed)
    .get("/feeds/:channel/art-:id.jpg", async (request, response) => {
      const show = showOf(request);
      if (!arts.has(show)) arts.set(show, drawArt(show));
      const art = await arts.get(show);
      response
        .set({ ...OPEN_TO_ALL_SITES, "Cache-Control": "public, max-age=3600" })
        .type("jpg")
        .send(art);
    })
    .get("/feeds/:channel", async (request, response) => {
      const [show, base] = [showOf(request), basePathOf(context)];
      const posts = (await drafts.postsOf(show, 100)).map((post) => ({
        title: post.title,
        url: episodeUrl(base, post),
      }));
      response.send(showPage(show, `${base}/feeds/${show.name}.xml`, posts));
    })
    .get("/feeds/:channel/:id", async (request, response) => {
      const [show, draft] = [showOf(request), await drafts.get(request.params.id)];
      if (!draft?.post || draft.channel !== show.name || draft.tenant !== show.tenant) throw missing();
      response.send(draftPage(draft, basePathOf(context), show));
    })
    .get("/previews/:id/:token", async ({ params }, response) => {
      const draft = await drafts.get(params.id);
      if (!draft || draft.isErased || hash("sha256", draft.previewToken) !== hash("sha256", params.token))
        throw missing();
      const { language } = catalogue.channels.get(draft.channel) ?? {};
      const banner = bannerOf(draft, /^zh/i.test(language ?? ""));
      response
        .set({ "Cache-Control": "no-store", "X-Robots-Tag": "noindex" })
        .send(draftPage(draft, basePathOf(context), { language, banner }));
    });
}
