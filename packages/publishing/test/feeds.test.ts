import { serveOnLoopback } from "@onetake/testing/loopback";
import { expect, it, onTestFinished } from "vitest";
import { podcastFeed } from "../src/podcast.ts";
import { bodyHtml, forWordPress } from "../src/render.ts";
import { itemsOf } from "../src/topics/feed-items.ts";
import { readFeed } from "../src/topics/read-feed.ts";

const NAMESPACES = Object.entries({
  atom: "http://www.w3.org/2005/Atom",
  content: "http://purl.org/rss/1.0/modules/content/",
  dc: "http://purl.org/dc/elements/1.1/",
  itunes: "http://www.itunes.com/dtds/podcast-1.0.dtd",
  media: "http://search.yahoo.com/mrss/",
})
  .map(([name, address]) => `xmlns:${name}="${address}"`)
  .join(" ");

const rss = (item, { head = "<title>Quay</title>", channel = "" } = {}) =>
  `<rss version="2.0" ${NAMESPACES}><channel ${channel}>${head}<item><title>Tides</title>${item}</item></channel></rss>`;
const atom = (entry, { feed = "", on = "" } = {}) =>
  `<feed xmlns="http://www.w3.org/2005/Atom" ${NAMESPACES} ${feed}><title>Quay</title><entry ${on}><title>Tides</title>${entry}</entry></feed>`;
const first = (source) => itemsOf(source, new URL("https://me:secret@example.com/feeds/all.xml?token=secret"))[0];

const CHINESE = "<title>码头</title>";
it.for([
  ["Tue, 14 Jul 2026 09:00:00 CEST", "2026-07-14T07:00:00"],
  ["2026-12-30T09:00:00.0000001+05:30", "2026-12-30T03:30:00"],
  ["Tue, 14 Jul 2026 09:00:00 BST", "2026-07-14T08:00:00"],
  ["Tue, 14 Jul 2026 09:00:00 CST", "2026-07-14T15:00:00"],
  ["Tue, 14 Jul 2026 09:00:00 CST", "2026-07-14T01:00:00", CHINESE],
  ["Tue Jul 14 09:00:00 CST 2026", "2026-07-14T01:00:00", "<title>Quay</title><language>zh-CN</language>"],
  ["Tue, 14 Jul 2026 09:00:00 GMT", "2026-07-14T09:00:00", CHINESE],
  ["Tue, 14 Jul 2026 09:00:00 UT", "2026-07-14T09:00:00", CHINESE],
  ["Tue, 14 Jul 2026 09:00:00 +0000", "2026-07-14T09:00:00", CHINESE],
  ["2026-07-14T09:00:00Z", "2026-07-14T09:00:00", CHINESE],
  ["2026-07-14T09:00+02:00", "2026-07-14T07:00:00"],
  ["2026-07-14 09:00:00", "2026-07-14T09:00:00"],
  ["2026-07-14 09:00:00", "2026-07-14T01:00:00", CHINESE],
  ["2026-07-04", "2026-07-04T00:00:00"],
  ["2026年12月30日", "2026-12-30T00:00:00"],
  ["2026年1月2日 星期五 下午3:05", "2026-01-02T07:05:00"],
  ["2026年12月30日 08时30分15秒", "2026-12-30T00:30:15"],
  ["周二, 14 7月 2026 09:00:00 +0800", "2026-07-14T01:00:00"],
  ["14/07/2026", "2026-07-14T00:00:00"],
  ["01/02/2026", ""],
  ["Issue 12", ""],
])("reads the date %s as %s", ([written, time, head]) => {
  expect(first(rss(`<pubDate>${written}</pubDate>`, { head })).date).toBe(time && `${time}.000Z`);
});

it.for([
  [rss('<guid isPermaLink="true">https://example.com/a</guid>'), "https://example.com/a"],
  [rss("<guid>https://example.com/a</guid>"), "https://example.com/a"],
  [rss('<guid isPermaLink="false">https://example.com/?p=1</guid>'), ""],
  [rss("<guid>1234</guid>"), ""],
  [rss('<atom:link href="/a"/>'), "https://example.com/a"],
  [rss("<link>#a</link>"), "https://example.com/feeds/all.xml#a"],
  [rss("<link>javascript:void(0)</link>"), ""],
  [rss("<link>\n<![CDATA[a?b=1&c=2]]></link>", { channel: 'xml:base="/news/"' }), "https://example.com/news/a?b=1&c=2"],
  [
    atom('<link rel="enclosure" href="a.mp3"/><link href="a?b&amp;c"/>', {
      feed: 'xml:base="https://example.org/x/"',
      on: 'xml:base="y/"',
    }),
    "https://example.org/x/y/a?b&c",
  ],
  [atom('<link xml:base="/z/" href="a"/>'), "https://example.com/z/a"],
  [atom("<id>https://example.com/a</id>"), "https://example.com/a"],
])("finds an item's address (%#)", ([source, url]) => {
  expect(first(source)).toMatchObject({ title: "Tides", url });
});

it.for([
  atom("<media:group><media:description>High water.</media:description></media:group>"),
  atom('<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>High</p><p>water.</p></div></content>'),
  rss("<itunes:summary>High water.</itunes:summary>"),
  rss("<dc:description>High water.</dc:description>"),
  rss('<media:content url="a.mp4"><media:description>High water.</media:description></media:content>'),
  rss('<description><![CDATA[<img src="a.png">]]></description><content:encoded>High water.</content:encoded>'),
  JSON.stringify({
    version: "https://jsonfeed.org/version/1.1",
    title: "Quay",
    items: [{ id: "1", content_html: "<p>High water." }],
  }),
])("finds an item's words (%#)", (source) => {
  expect(first(source).summary).toBe("High water.");
});

it("searches the whole text of an item that also has a summary", () => {
  expect(first(rss("<description>Short.</description><content:encoded>Long.</content:encoded>")).text).toBe(
    "Short.\nLong.",
  );
});

it.for([
  ["<center><font>High</font></center>water<o:p></o:p>", "High water"],
  ["<FONT color=red>High<BR>water &amp; more&hellip;", "High water & more…"],
  ['<a title="a > b" href="#">High</a> <mark>water</mark><!-- a > b --><style>p {}</style>', "High water"],
  ['High water<img src="https://exam', "High water"],
  ["Vec<String> if a<b and c>d, or x<y", "Vec<String> if a<b and c>d, or x<y"],
])("gives the plain words of %s", ([html, words]) => {
  expect(first(rss(`<description><![CDATA[${html}]]></description>`)).summary).toBe(words);
});

const GBK = Buffer.from(rss("<link>a</link><description>\xb5\xc6\xcb\xfe</description>"), "latin1");
const UNICODE = rss("<link>a</link><description>灯塔</description>");
it.for([
  ["a declaration with spaces", Buffer.concat([Buffer.from('<?xml version = "1.0" encoding = "GBK" ?>'), GBK])],
  ["its header", GBK, "text/xml; charset=gb2312"],
  ["a byte order mark", Buffer.from(`\ufeff${UNICODE}`, "utf16le")],
  ["its bytes, if it wrongly says UTF-16", Buffer.from(`<?xml version="1.0" encoding="utf-16"?>${UNICODE}`)],
])("decodes a feed that has moved by %s", async ([, body, type = "text/xml"]) => {
  const site = await serveOnLoopback(({ url }, response) =>
    url === "/old"
      ? response.writeHead(301, { location: "/new/feed" }).end()
      : response.writeHead(200, { "content-type": type }).end(body),
  );
  onTestFinished(site.stop);
  expect(await readFeed(`${site.url}/old`)).toMatchObject([{ summary: "灯塔", url: `${site.url}/new/a` }]);
});

it("keeps an episode's addresses and brackets as they are, except for WordPress", () => {
  const content = "https://example.com/a\n\n[gallery] [b](https://example.com/b)";
  const episode = { id: "d", channel: "show", title: "One", content, images: [], updatedAt: 0 };
  const xml = podcastFeed(
    { name: "show", title: "Show", description: "", category: "Arts" },
    [episode],
    "https://example.com",
  );
  expect([xml.match(/https:\/\/example.com\/a/g).length, xml.includes("&#")]).toEqual([2, false]);
  expect(forWordPress(bodyHtml(episode, { images: [] }))).toBe(
    '<p>https:&#47;/example.com/a</p>\n<p>&#91;gallery] <a href="https://example.com/b">b</a></p>',
  );
});
