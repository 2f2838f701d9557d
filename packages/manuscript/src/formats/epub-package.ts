/** What an EPUB says of itself: the order of its pages, its contents, its title, its author and its cover. */
import { posix } from "node:path";
import { unescape } from "node:querystring";
import { decodeText, SetupError } from "@onetake/input";
import { DomUtils, parseDocument } from "htmlparser2";
import type { Archive } from "./archive.ts";

type Document = ReturnType<typeof parseDocument>;
type Element = ReturnType<typeof DomUtils.findAll>[number];

/** One line of a table of contents. */
export interface Entry {
  title: string;
  part: string;
  /** The ID of the element where it begins, unless that is the start of the part. */
  anchor?: string;
  children: Entry[];
}

export interface Package {
  title?: string;
  author?: string;
  cover?: string;
  /** In reading order. */
  pages: { part: string; role: "text" | "contents" | "note" }[];
  contents: Entry[];
}

/** These only scramble a font, which a book with no DRM may have. */
const FONT_OBFUSCATION = /idpf\.org\/2008\/embedding|ns\.adobe\.com\/pdf\/enc#RC/;

const nameOf = ({ name }: Element): string => name.replace(/^.*:/, "").toLowerCase();
const all = (name: string, within: Document | Element): Element[] =>
  DomUtils.findAll((each) => nameOf(each) === name, within.children);
const own = (name: string, within?: Element): Element[] =>
  within?.children.filter(DomUtils.isTag).filter((each) => nameOf(each) === name) ?? [];
const textOf = (element?: Element): string =>
  element ? DomUtils.textContent(element).replace(/\s+/g, " ").trim() : "";

/** A part is UTF-8 or UTF-16, unless its first line says otherwise. */
export async function markupOf(archive: Archive, part: string): Promise<string> {
  const bytes = await archive.bytesOf(part);
  const [, encoding] = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 100)) ?? [];
  return decodeText(part, bytes, encoding);
}

const parse = async (archive: Archive, part: string, xmlMode = true): Promise<Document> =>
  parseDocument(await markupOf(archive, part), { xmlMode, recognizeSelfClosing: true });

export function placeOf(href: string, from: string): Pick<Entry, "part" | "anchor"> {
  const [path = "", anchor] = href.split("#").map((each) => unescape(each));
  return { part: (path ? posix.join(posix.dirname(from), path) : from).toLowerCase(), anchor: anchor || undefined };
}

export async function refuseDrm(archive: Archive, name: string): Promise<void> {
  const listed = "META-INF/encryption.xml";
  const methods = archive.has(listed) ? all("encryptionmethod", await parse(archive, listed)) : [];
  const isEncrypted = methods.some(({ attribs }) => !FONT_OBFUSCATION.test(attribs.Algorithm ?? ""));
  if (isEncrypted || ["sinf.xml", "license.lcpl"].some((part) => archive.has(`META-INF/${part}`)))
    throw new SetupError(`${name} is protected by DRM, so its text cannot be read. Use a copy that has none.`);
}

async function readNav(archive: Archive, part: string): Promise<Entry[]> {
  const navs = all("nav", await parse(archive, part, false));
  const nav = navs.find(({ attribs }) => /\btoc\b/.test(attribs["epub:type"] ?? "")) ?? navs[0];
  const entriesIn = (list?: Element): Entry[] =>
    own("li", list).map((item) => {
      const [link, label] = [all("a", item)[0], item.children.find(DomUtils.isTag)];
      return {
        title: textOf(label),
        ...placeOf(link?.attribs.href ?? "", part),
        children: entriesIn(own("ol", item)[0] ?? own("ul", item)[0]),
      };
    });
  return entriesIn(nav && (all("ol", nav)[0] ?? all("ul", nav)[0]));
}

async function readNcx(archive: Archive, part: string): Promise<Entry[]> {
  const entriesIn = (parent?: Element): Entry[] =>
    own("navpoint", parent).map((point) => ({
      title: textOf(own("navlabel", point)[0]),
      ...placeOf(own("content", point)[0]?.attribs.src ?? "", part),
      children: entriesIn(point),
    }));
  return entriesIn(all("navmap", await parse(archive, part))[0]);
}

export async function readPackage(archive: Archive): Promise<Package> {
  const path = all("rootfile", await parse(archive, "META-INF/container.xml"))[0]?.attribs["full-path"] ?? "";
  const root = await parse(archive, path);
  const items = all("item", root).map(({ attribs: { id, href = "", properties = "", "media-type": type = "" } }) => ({
    id,
    type,
    properties: properties.split(" "),
    part: placeOf(href, path).part,
  }));
  const byId = new Map(items.map((item) => [item.id, item]));
  const coverId = all("meta", root).find(({ attribs }) => attribs.name === "cover")?.attribs.content;
  const cover = items.find(({ properties }) => properties.includes("cover-image")) ?? byId.get(coverId);
  const present = items.filter(({ part }) => archive.has(part));
  const [nav, ncx] = [
    present.find(({ properties }) => properties.includes("nav")),
    present.find(({ type }) => type.includes("dtbncx")),
  ];
  const fromNav = nav ? await readNav(archive, nav.part) : [];

  const pages = all("itemref", root).flatMap(({ attribs: { idref, linear } }): Package["pages"] => {
    const item = byId.get(idref);
    if (!item || !/html|xml/.test(item.type)) return [];
    return [{ part: item.part, role: item === nav ? "contents" : linear === "no" ? "note" : "text" }];
  });
  return {
    title: textOf(all("title", root)[0]) || undefined,
    author: all("creator", root).map(textOf).join(", ") || undefined,
    cover: cover && /^image\/(?:png|jpeg|webp)/.test(cover.type) && archive.has(cover.part) ? cover.part : undefined,
    pages,
    contents: fromNav.length > 0 || !ncx ? fromNav : await readNcx(archive, ncx.part),
  };
}
