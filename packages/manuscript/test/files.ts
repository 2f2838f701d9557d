/** Writes the files that the tests read. */
import { strToU8, zipSync } from "fflate";

const zip = (parts: Record<string, string | Uint8Array>) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, part]) => [name, typeof part === "string" ? strToU8(part) : part]),
      ),
    ),
  );

export const run = (text: string, format = "") => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
export const paragraph = (content: string, format = "") =>
  `<w:p><w:pPr>${format}</w:pPr>${content.startsWith("<") ? content : run(content)}</w:p>`;
export const styled = (id: string) => `<w:pStyle w:val="${id}"/>`;
export const HEADING = styled("1");

export function docx(paragraphs: string[], { styles = "", ...others }: Record<string, string> = {}) {
  const part = (root: string, content: string) =>
    `<w:${root} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${content}</w:${root}>`;
  return zip({
    "word/document.xml": part("document", `<w:body>${paragraphs.join("")}</w:body>`),
    "word/styles.xml": part(
      "styles",
      `<w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style>${styles}`,
    ),
    ...Object.fromEntries(Object.entries(others).map(([name, content]) => [`word/${name}.xml`, part(name, content)])),
  });
}

/** `pages` are in reading order, and are packed in the opposite one. `contents` are links, from an address to a title. */
export function epub(pages: Record<string, string>, contents: Record<string, string> = {}, parts = {}) {
  const names = Object.keys(pages);
  const html = (body: string) => `<html><head><title>Not this</title></head><body>${body}</body></html>`;
  const links = Object.entries(contents).map(([href, title]) => `<li><a href="${href}">${title}</a></li>`);
  return zip({
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
    "OPS/book.opf": `<package><metadata><dc:title>Ferry &amp; Fog</dc:title><dc:creator>The Ferry Office</dc:creator></metadata>
      <manifest><item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>
      <item id="art" href="art.png" properties="cover-image" media-type="image/png"/>
      ${names.map((name) => `<item id="${name}" href="${encodeURI(name)}" media-type="application/xhtml+xml"/>`).join("")}</manifest>
      <spine>${names.map((name) => `<itemref idref="${name}"/>`).join("")}</spine></package>`,
    "OPS/nav.xhtml": html(`<nav epub:type="toc"><ol>${links.join("")}</ol></nav>`),
    ...Object.fromEntries(names.toReversed().map((name) => [`OPS/${name}`, html(pages[name])])),
    ...parts,
  });
}
