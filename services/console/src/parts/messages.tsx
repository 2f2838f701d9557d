/** The service writes in English. In another language its codes are put into words, and its own words are folded away. */
import { type AdminJob, type JobError, playerTime, type ProblemDocument } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Refusal } from "../api.ts";
import { dotted } from "../format.ts";
import { language, t } from "../words/index.ts";

export function Original({ text, isOpen }: { text?: string | null; isOpen?: boolean }): ReactNode {
  if (!text) return null;
  if (language === "en") return <p>{text}</p>;
  return (
    <details open={isOpen}>
      <summary>{t.original}</summary>
      <p lang="en">{text}</p>
    </details>
  );
}

/** Only the service's own words say which field or line is at fault. */
export function ProblemText({ problem: { code, detail, errors } }: { problem: ProblemDocument }): ReactNode {
  // Its own words tell a program to repeat its requestId, which the console does by itself.
  if (code === "unavailable" && detail.includes("requestId")) return t.tryAgain;
  return (
    <div>
      {t.translated?.problems[code]}
      <Original text={detail} isOpen={errors !== undefined} />
    </div>
  );
}

export function Alert({ error }: { error: Error | undefined }): ReactNode {
  return (
    error && (
      <div role="alert" className="notice bad">
        {error instanceof Refusal ? <ProblemText problem={error.problem} /> : error.message}
      </div>
    )
  );
}

export function Caution({ children }: { children: string }): ReactNode {
  return (
    <p role="alert" className="notice">
      {children}
    </p>
  );
}

/** Puts an error's code, a stage or a wait's reason into words. A code from a newer service is shown as it is. */
export function codeText(code: string): string {
  const words: Record<string, string> = { ...t.waits, ...t.stages, ...t.errors };
  return words[code] ?? code;
}

export const errorText = ({ code, cause }: JobError): string => (cause ? t.causes[cause] : t.errors[code]);

/** A job's error and its warnings. `place` names the turn that the error befell. */
export function Troubles({ job, place }: { job: AdminJob; place?: string }): ReactNode {
  const { error, warnings, suspect, waitsFor, expiredAt } = job;
  const translate = (code: AdminJob["warnings"][number]["code"]): string | undefined =>
    code === "deleted" && expiredAt
      ? t.translated?.expired
      : [t.translated?.warnings[code], code === "provider_waiting" && waitsFor && codeText(waitsFor)]
          .filter(Boolean)
          .join(" ");
  return (
    <>
      {error && (
        <div className="notice bad">
          <strong>{dotted(errorText(error), place)}</strong>
          <Original text={error.message} />
        </div>
      )}
      {warnings.map(({ code, message }) => (
        <div key={message} className="notice">
          {t.translated && translate(code)}
          <Original text={message} />
        </div>
      ))}
      {suspect.length > 0 && (
        <ul className="notice">
          {suspect.map(({ turn, time, reason }) => (
            <li key={time}>{dotted(turn && t.studio.line(turn), playerTime(time), t.suspect[reason])}</li>
          ))}
        </ul>
      )}
    </>
  );
}
