import { EPISODE_FILES, type FieldError, type ScriptReason } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Refusal } from "../../api.ts";
import { Alert, Original } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";
import { lineSpans, showLine } from "./script.tsx";

/** The console's words for these leave out a detail that the service's own have. */
const WITH_ORIGINAL = ["bad_front_matter", "too_long", "voice_cannot_read"];

/** Why the episode cannot be recorded, in the page's language, with a way to each line at fault. */
export function Mistakes({ error, episode: { script }, plan, box }: Editing & { error?: Error }): ReactNode {
  const errors = error instanceof Refusal && error.problem.errors;
  if (!errors) return <Alert error={error} />;
  const inOrder = errors.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const spans = lineSpans(script);

  function wordsFor({ path, reason, line = 0, subject = "" }: FieldError): string | undefined {
    const file = EPISODE_FILES.find((field) => field === path);
    if (file) return t.studio.badFile(t.studio[file]);
    if (path.startsWith("voiceMapping.")) return t.studio.badVoice(path.slice("voiceMapping.".length));
    const other = reason === "voice_cannot_read" && plan?.otherReaders[line];
    if (other) return t.studio.tryVoice(subject, other);
    const words: Partial<typeof t.studio.mistakes> = t.studio.mistakes;
    return words[reason as ScriptReason]?.(subject);
  }

  return (
    <ul role="alert" className="notice bad mistakes">
      {inOrder.map((mistake) => {
        const { line, reason = "", message } = mistake;
        const text = line ? script.slice(...(spans[line - 1] ?? [0, 0])) : "";
        const words = wordsFor(mistake);
        return (
          <li key={message} className="spread">
            <div className="grow">
              <p>{words ?? t.translated?.problems[error.problem.code]}</p>
              {(!words || WITH_ORIGINAL.includes(reason)) && <Original text={message} />}
              <p className="muted clipped">{text}</p>
            </div>
            {line && <button onClick={() => showLine(box.current, line)}>{t.studio.showLine}</button>}
          </li>
        );
      })}
    </ul>
  );
}
