/** A draft as HTML. The preview, the feed and the post are all made here, so what an agent wrote stays text in each. */
import MarkdownIt from "markdown-it";
import { type DraftRecord, fileUrl } from "./draft.ts";

// A picture from elsewhere could be swapped after the approval, so it becomes a link.
const markdown = new MarkdownIt().disable("image");
markdown.validateLink = (address) => /^(?:https?:\/\/|mailto:)/i.test(address);

export const escapeHtml = (text: string): string => markdown.utils.escapeHtml(text);

/** WordPress would take `[gallery]` for a command, and an address on a line of its own for something to embed. */
export const forWordPress = (html: string): string =>
  html.replaceAll("[", "&#91;").replace(/(?:^|>)[^<]+/g, (text) => text.replaceAll("://", ":&#47;/"));

// A link's title shows only under the pointer, so an approval would not have seen it.
markdown.renderer.rules.link_open = (tokens, at) => `<a href="${escapeHtml(tokens[at]?.attrGet("href") ?? "")}">`;

/** Without what XML cannot hold, and the marks that would show words in another order than they have. */
export const cleanText = (text: string): string =>
  text.replace(/\r\n?/g, "\n").replace(/(?![\n\t])[\p{Cc}\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu, "");

export const cleanTitle = (title: string): string => cleanText(title).replace(/\s+/g, " ").trim();

/** The words of Markdown, without its marks. */
export const plainText = (content: string): string =>
  markdown
    .parse(content, {})
    .flatMap(({ children }) =>
      children ? children.map(({ type, content }) => (type.endsWith("break") ? " " : content)).join("") : [],
    )
    .join(" ");

/** Apple requires this of every show and episode. */
export const syntheticNotice = (language = "en"): string =>
  /^zh/i.test(language) ? "本节目的声音由人工智能合成。" : "The voices in this recording are synthetic.";

export interface Media {
  audio?: string;
  images: string[];
}

export function bodyHtml({ content, audio }: DraftRecord, media: Media, language?: string): string {
  const html = [
    ...media.images.map((url) => `<p><img src="${escapeHtml(url)}" alt=""></p>`),
    ...(media.audio ? [`<p><audio controls src="${escapeHtml(media.audio)}"></audio></p>`] : []),
    // An entity may name a character that was cleaned from the text itself.
    cleanText(markdown.render(content)).trim(),
    ...(audio ? [`<p><em>${syntheticNotice(language)}</em></p>`] : []),
  ];
  return html.join("\n");
}

const page = (title: string, language: string, body: string): string => `<!doctype html>
<html lang="${escapeHtml(language)}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>
  :root { color-scheme: light dark; font: 17px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
  body { max-width: 40rem; margin: 1.5rem auto; padding: 0 1rem }
  img { max-width: min(100%, 20rem); border-radius: 8px }
  audio { width: 100% }
  pre { white-space: pre-wrap }
  aside { padding: 0.5rem 1rem; border: 1px solid; border-radius: 8px }
</style>
${body}
`;

export function draftPage(
  draft: DraftRecord,
  baseUrl: string,
  { language = "en", banner }: { language?: string; banner?: string },
): string {
  const body = bodyHtml(
    draft,
    {
      audio: draft.audio && fileUrl(baseUrl, draft.audio),
      images: draft.images.map((image) => fileUrl(baseUrl, image)),
    },
    language,
  );
  return page(
    draft.title,
    language,
    `${banner ? `<aside>${escapeHtml(banner)}</aside>` : ""}<h1>${escapeHtml(draft.title)}</h1>\n${body}`,
  );
}

export function showPage(
  { title, description, language }: Record<"title" | "description" | "language", string>,
  feedUrl: string,
  posts: { title: string; url: string }[],
): string {
  const links = posts.map((post) => `<li><a href="${escapeHtml(post.url)}">${escapeHtml(post.title)}</a></li>`);
  const about = `<p>${escapeHtml(description)} ${syntheticNotice(language)} <a href="${escapeHtml(feedUrl)}">RSS</a></p>`;
  return page(title, language, `<h1>${escapeHtml(title)}</h1>\n${about}\n<ul>${links.join("")}</ul>`);
}
