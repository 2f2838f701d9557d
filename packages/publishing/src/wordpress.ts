/** WordPress's REST API. Creating is not idempotent there, so everything that we create is marked, and looked for first. */
import { extname } from "node:path";
import type { WordPress } from "@onetake/catalogue";
import { type Failure, parseJson, type Post } from "@onetake/contracts";
import { exchange, retryAfterMs } from "@onetake/net";
import { z } from "zod";
import type { DraftFile, DraftRecord } from "./draft.ts";
import { bodyHtml, escapeHtml, forWordPress } from "./render.ts";

const MAX_REPLY_BYTES = 20 * 1024 * 1024;

/** `any` would leave out the trash. */
const EVERY_STATUS = "draft,pending,future,private,publish,trash";

const Upload = z.object({ id: z.int(), source_url: z.url({ protocol: /^https?$/ }) });
type Upload = z.infer<typeof Upload>;

const RemotePost = z.object({
  id: z.int(),
  status: z.string(),
  link: z.string(),
  date_gmt: z.string().nullable(),
  content: z.object({ raw: z.string() }),
});
type RemotePost = z.infer<typeof RemotePost>;

const Refusal = z.object({ code: z.string(), message: z.string() });

export class WordPressError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

const markOf = ({ id }: DraftRecord): string => `<!-- onetake:${id} -->`;

export const postOf = ({ link, date_gmt: date }: RemotePost): Post => ({
  url: link,
  publishedAt: new Date(`${date}Z`).toISOString(),
});

export class WordPressSite {
  constructor(
    private readonly site: WordPress,
    private readonly deadline: number,
  ) {}

  async upload(file: DraftFile, read: () => Promise<Buffer>): Promise<Upload> {
    // The file's own name is a secret of its job's, of which a part gives nothing away.
    const slug = `onetake-${file.name.slice(16, 36)}`;
    const [found] = await this.ask(z.array(Upload), "/media", { slug });
    const headers = {
      "content-type": file.mediaType,
      "content-disposition": `attachment; filename="${slug}${extname(file.name)}"`,
    };
    return found ?? this.ask(Upload, "/media", {}, { body: await read(), headers });
  }

  /** The draft's post, which is created as a WordPress draft unless an earlier attempt did that. */
  async findOrCreate(draft: DraftRecord): Promise<number> {
    const listed = await this.ask(z.array(RemotePost), "/posts", {
      search: draft.id,
      status: EVERY_STATUS,
      context: "edit",
      per_page: "100",
      order: "asc",
    });
    // Another post may quote the ID, but no text can write the mark.
    const found = listed.find(({ content }) => content.raw.startsWith(markOf(draft)));
    return (
      found ??
      (await this.write("/posts", {
        status: "draft",
        title: forWordPress(escapeHtml(draft.title)),
        content: markOf(draft),
      }))
    ).id;
  }

  /** Undefined if the post has been deleted for good. */
  read(id: number): Promise<RemotePost | undefined> {
    return this.ask(RemotePost, `/posts/${id}`, { context: "edit" }).catch((error: unknown) => {
      if (error instanceof WordPressError && error.message.includes("rest_post_invalid_id")) return undefined;
      throw error;
    });
  }

  /** The words go with the order to publish, so that what goes out is what was approved, whatever was typed there since. */
  publish(id: number, draft: DraftRecord, images: Upload[], audio?: Upload): Promise<RemotePost> {
    const media = { audio: audio?.source_url, images: images.map(({ source_url }) => source_url) };
    const content = `${markOf(draft)}\n${forWordPress(bodyHtml(draft, media, this.site.language))}`;
    return this.write(`/posts/${id}`, {
      status: "publish",
      title: forWordPress(escapeHtml(draft.title)),
      content,
      featured_media: images[0]?.id ?? 0,
    });
  }

  async unpublish(id: number): Promise<void> {
    const post = await this.read(id);
    if (post && post.status !== "trash") await this.write(`/posts/${id}`, { status: "draft" });
  }

  private write(route: string, fields: object): Promise<RemotePost> {
    return this.ask(
      RemotePost,
      route,
      {},
      { body: JSON.stringify(fields), headers: { "content-type": "application/json" } },
    );
  }

  private async ask<Schema extends z.ZodType>(
    schema: Schema,
    route: string,
    query: Record<string, string>,
    sending?: { body: string | Buffer; headers: Record<string, string> },
  ): Promise<z.output<Schema>> {
    const { baseUrl, user, password = "" } = this.site;
    // This form of address needs no rewrite rules on the server.
    const url = new URL(
      `${baseUrl.replace(/\/+$/, "")}/?${new URLSearchParams({ rest_route: `/wp/v2${route}`, ...query }).toString()}`,
    );
    const authorization = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
    const request = {
      url,
      body: sending?.body,
      headers: { ...sending?.headers, authorization },
      deadline: this.deadline,
      maxBytes: MAX_REPLY_BYTES,
    };
    const reply = await exchange({ method: sending ? "POST" : "GET", ...request });
    if (reply.kind === "never_sent")
      throw new WordPressError({
        kind: "overloaded",
        layer: "network",
        message: `WordPress could not be reached: ${reply.reason}.`,
      });
    if (reply.kind === "unanswered")
      throw new WordPressError({
        kind: "unknown",
        layer: "network",
        cause: reply.timedOut ? "timeout" : "connection_lost",
        message: `WordPress did not answer: ${reply.reason}.`,
      });

    const json = parseJson(new TextDecoder().decode(reply.body));
    const { data } = schema.safeParse(json);
    if (reply.status < 300 && data !== undefined) return data;
    const refusal = Refusal.safeParse(json).data;
    const message = `WordPress answered HTTP ${reply.status}${refusal ? ` (${refusal.code}): ${refusal.message.slice(0, 200)}` : ", with nothing that can be read."}`;
    throw new WordPressError({
      ...failureOf(reply.status, message, refusal?.message),
      waitMs: retryAfterMs(reply.headers),
    });
  }
}

function failureOf(status: number, message: string, words = ""): Failure {
  // A wrong password counts as none, and a list of drafts is then refused as a bad parameter.
  if (status === 401 || status === 403 || (status === 400 && /: status$/.test(words)))
    return {
      kind: "provider_auth",
      message: `${message} Check the user and the application password, which WordPress takes only over HTTPS.`,
    };
  if (status === 429) return { kind: "throttled", message };
  if (status >= 300 && status < 400)
    return { kind: "provider_rejected", message: `${message} Set baseUrl to the address that it redirects to.` };
  return status >= 400 && status < 500
    ? { kind: "provider_rejected", message }
    : { kind: "unknown", cause: "unclear_answer", message };
}
