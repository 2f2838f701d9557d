import type { FieldError, ModelList, ScriptReason } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Refusal } from "../../api.ts";
import { Alert, Original } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { voicesFitting } from "./cast.ts";
import { FILE_FIELDS } from "./episodes.ts";
import { lineSpans } from "./lines.ts";

interface MistakesProps {
  error?: Error;
  script: string;
  models: ModelList;
  onShow: (line: number) => void;
}

/** The console's words for these leave out a detail that the service's own have. */
const WITH_ORIGINAL = ["bad_front_matter", "too_long", "voice_cannot_read"];

/** Why the episode cannot be recorded, in the page's language, with a way to each line at fault. */
export function Mistakes({ error, script, models, onShow }: MistakesProps): ReactNode {
  const errors = error instanceof Refusal && error.problem.errors;
  if (!errors) return <Alert error={error} />;
  const spans = lineSpans(script);

  function wordsFor({ path, reason, subject = "" }: FieldError, line: string): string | undefined {
    const file = FILE_FIELDS.find((field) => field === path);
    if (file) return t.studio.badFile(t.studio[file]);
    if (path.startsWith("voiceMapping.")) return t.studio.badVoice(path.slice("voiceMapping.".length));
    const other = reason === "voice_cannot_read" && voicesFitting(line, models.voices).find(({ id }) => id !== subject);
    if (other) return t.studio.tryVoice(subject, other.id);
    // What is wrong with a whole script and has no reason is its length, in characters or in time.
    if (path === "script" && !reason) return t.studio.mistakes.too_long("");
    const words: Partial<typeof t.studio.mistakes> = t.studio.mistakes;
    return words[reason as ScriptReason]?.(subject);
  }

  return (
    <ul role="alert" className="notice bad mistakes">
      {errors
        .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
        .map((mistake) => {
          const { path, line, reason = "", message } = mistake;
          const text = line ? script.slice(...(spans[line - 1] ?? [0, 0])) : "";
          const words = wordsFor(mistake, text);
          return (
            <li key={message} className="spread">
              <div className="grow">
                <p>{words ?? t.translated?.problems[error.problem.code]}</p>
                {(!words || WITH_ORIGINAL.includes(reason) || (path === "script" && !reason)) && (
                  <Original text={message} />
                )}
                <p className="muted clipped">{text}</p>
              </div>
              {line && <button onClick={() => onShow(line)}>{t.studio.showLine}</button>}
            </li>
          );
        })}
    </ul>
  );
}
