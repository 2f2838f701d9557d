import type { Podcast } from "@onetake/catalogue";
import { generateRssFeed } from "feedsmith";
import { type DraftRecord, fileUrl } from "./draft.ts";
import { bodyHtml, cleanText, escapeHtml, plainText, syntheticNotice } from "./render.ts";

/** Even escaped, this many characters are within the 4,000 bytes that Apple shows of a description. */
const SUMMARY_CHARS = 600;

export const episodeUrl = (baseUrl: string, { channel, id }: DraftRecord): string =>
  `${baseUrl}/feeds/${channel}/${id}`;

export function podcastFeed(show: Podcast, episodes: DraftRecord[], baseUrl: string): string {
  const { name, title, language, author = title, explicit } = show;
  const notice = syntheticNotice(language);
  const items = episodes.map((episode) => {
    const { id, audio, transcript, images, post } = episode;
    const words = [...cleanText(plainText(episode.content))];
    return {
      title: episode.title,
      link: episodeUrl(baseUrl, episode),
      // Apps read a description as HTML.
      description: `${escapeHtml(words.slice(0, SUMMARY_CHARS).join(""))}${words.length > SUMMARY_CHARS ? "…" : ""} ${notice}`,
      content: { encoded: bodyHtml(episode, { images: [] }, language) },
      guid: { value: id, isPermaLink: false },
      pubDate: new Date(post?.publishedAt ?? episode.updatedAt),
      enclosures: audio && [{ url: fileUrl(baseUrl, audio), length: audio.bytes, type: audio.mediaType }],
      itunes: { duration: Math.ceil(audio?.duration ?? 0), image: images[0] && fileUrl(baseUrl, images[0]), explicit },
      podcast: transcript && { transcripts: [{ url: fileUrl(baseUrl, transcript), type: transcript.mediaType }] },
    };
  });
  const xml = generateRssFeed({
    title,
    link: `${baseUrl}/feeds/${name}`,
    description: `${cleanText(show.description)} ${notice}`,
    language,
    atom: { links: [{ href: `${baseUrl}/feeds/${name}.xml`, rel: "self", type: "application/rss+xml" }] },
    itunes: {
      image: `${baseUrl}/feeds/${name}/art-${show.artId}.jpg`,
      categories: [{ text: show.category }],
      explicit,
      author,
      type: "episodic",
      owner: { name: author, email: show.ownerEmail },
    },
    items,
  });
  // The library indents its CDATA, and some readers keep that space as part of a title.
  return xml.replace(/>\n *<!\[CDATA\[/g, "><![CDATA[").replace(/\]\]>\n *<\//g, "]]></");
}
