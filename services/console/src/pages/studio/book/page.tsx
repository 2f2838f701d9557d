import type { ReactNode } from "react";
import { Action } from "../../../parts/action.tsx";
import { Loading, Page } from "../../../parts/basics.tsx";
import { Input, Select } from "../../../parts/fields.tsx";
import { type Binding, useKept, useOnceTyped } from "../../../view-state.ts";
import { t } from "../../../words/index.ts";
import { openEpisode } from "../episodes.ts";
import { useBookPlan } from "../plans.ts";
import { BookBar } from "./bar.tsx";
import { BookCast, type Cast } from "./cast.tsx";
import { Contents } from "./contents.tsx";

type Choices = Cast & { chapters?: string; format?: string; encoding?: string };

const ENCODINGS = { "utf-8": "UTF-8", gb18030: "GBK / GB18030", big5: "Big5", "windows-1252": "Windows-1252" };

export function BookPage({ file, onClose }: { file: File; onClose: () => void }): ReactNode {
  const [choices, setChoices] = useKept<Choices>(`book ${file.name}`, {});
  const choose = (change: Choices): void => setChoices({ ...choices, ...change });
  const { chapters = "", characters, quotes, ...plain } = choices;
  const typed = useOnceTyped(chapters);
  // An empty choice must be sent, since it overrides the file's front matter.
  const cast = quotes === undefined && !characters ? undefined : JSON.stringify({ quotes, characters });
  const { data: plan, error, isFresh } = useBookPlan(file, { ...plain, cast, chapters: typed });
  const bind = (name: "chapters" | "format" | "encoding"): Binding => ({
    value: choices[name] ?? "",
    onValue: (value) => choose({ [name]: value }),
  });
  const isText = !/\.(?:docx|epub)$/i.test(file.name);
  const tools = <button onClick={onClose}>{t.book.close}</button>;
  return (
    <Page title={plan?.title ?? file.name} hint={plan?.author} tools={tools}>
      {plan?.script && (
        <div className="notice spread">
          {t.book.isScript}
          <Action work={() => openEpisode({ script: plan.script }).then(onClose)}>{t.book.openAsEpisode}</Action>
        </div>
      )}
      <div className="card stack padded">
        {plan && <BookCast plan={plan} onChange={choose} />}
        <div className="cast">
          <Input label={t.book.onlyChapters} placeholder="1-3,7" {...bind("chapters")} />
          <Select label={t.book.format} names={t.book.formats} {...bind("format")} />
          {isText && <Select label={t.book.encoding} names={ENCODINGS} {...bind("encoding")} />}
        </div>
        <Loading of={{ data: plan, error }} />
      </div>
      {plan && <Contents plan={plan} />}
      {plan && <BookBar plan={plan} isFresh={isFresh && typed === chapters} />}
    </Page>
  );
}
